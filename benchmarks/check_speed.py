"""Times `weighbridge check` on a large inventory, and on a tiny one, which is its start-up."""

import random
import statistics
import tempfile
from pathlib import Path

import yaml
from timing import cost

RUNS = 3


def write_inventory(folder: Path, hosts: int, aggregates: int, flavors: int) -> Path:
    draw = random.Random(0)
    names = [f"compute{n}" for n in range(hosts)]
    facts = [
        {"ssd": n % 2 == 0, "vcpus": 64, "ram_mb": 2**17 * (1 + n % 4), "disk_gb": 900} for n in range(hosts)
    ]
    members = [
        {"select": {"ssd": True, "min_ram_mb": 2**17}}
        if n % 2
        else {"hosts": draw.sample(names, 1 + hosts // 5)}
        for n in range(aggregates)
    ]
    variables = {
        "testbed_name": "large",
        "testbed_cloud": "kolla",
        "testbed_guest_subnet": "198.51.100.0/24",
        "guest_access": {"via": "provider", "allowed_from": ["198.51.100.0/24"]},
        "topology_zones": {f"zone{n}": {"hosts": names[n::3]} for n in range(3)},
        "topology_aggregates": {
            f"group{n}": each | {"metadata": {f"key{n}": 100, "tier": n}} for n, each in enumerate(members)
        },
        "topology_flavors": {
            f"flavor{n}": {
                "vcpus": 1 + n % 32,
                "ram_mb": 512 * (1 + n),
                "disk_gb": 1 + n,
                "extra_specs": {
                    f"aggregate_instance_extra_specs:key{n % aggregates}": f">= {n}",
                    "tier": ">= 0",
                },
            }
            for n in range(flavors)
        },
    }
    groups = {
        "controllers": {"hosts": {"control": {}}},
        "computes": {"hosts": {name: {"hardware": each} for name, each in zip(names, facts, strict=True)}},
    }
    (folder / "group_vars").mkdir(parents=True)
    (folder / "group_vars" / "all.yml").write_text(yaml.safe_dump(variables))
    (folder / "hosts.yml").write_text(yaml.safe_dump(groups))
    return folder


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        tiny = write_inventory(Path(folder, "tiny"), 3, 1, 1)
        large = write_inventory(Path(folder, "large"), 1000, 50, 100)
        pairs = [(cost("check", tiny).wall_s, cost("check", large).wall_s) for _ in range(RUNS)]
    start_up, whole = map(statistics.median, zip(*pairs, strict=True))
    print(f"1,000 hosts: {whole - start_up:.1f} s, after {start_up:.1f} s of start-up")


if __name__ == "__main__":
    main()
