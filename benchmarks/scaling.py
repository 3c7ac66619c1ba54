"""Time and peak memory of replay, import and report, on a usual input and on ten times that.

    python benchmarks/scaling.py [replay] [import] [report]

The inputs are made up. docs/results.md has the figures and the target.
"""

import random
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml
from timing import Cost, cost

from weighbridge import scenario
from weighbridge.campaign import load, plan, results
from weighbridge.workloads.parsers import Measurement

Arguments = list[str | Path]
BITBRAINS = (
    "Timestamp [ms];CPU cores;CPU usage [%];Memory capacity provisioned [KB];Memory usage [KB];"
    "Disk read throughput [KB/s];Disk write throughput [KB/s];"
    "Network received throughput [KB/s];Network transmitted throughput [KB/s]"
)


def replay(folder: Path, times: int) -> Arguments:
    """The built-in day, or ten with ten times the VMs. All VMs leave in time, or the hosts would fill."""
    recipe = yaml.safe_load(scenario.DEFAULT.read_bytes())
    recipe["duration_s"] *= times
    recipe["vms"] = [
        {"mean_lifetime_s": 43200} | each | {"count": each["count"] * times} for each in recipe["vms"]
    ]
    (folder / "recipe.yml").write_text(yaml.safe_dump(recipe))
    scenario.write(scenario.load(folder / "recipe.yml"), folder / "scenario")
    return ["replay", folder / "scenario", "--out", folder / "out"]


def import_(folder: Path, times: int) -> Arguments:
    """A month of 500 VMs, as one of Bitbrains' folders has."""
    draw = random.Random(0).random
    (trace := folder / "trace").mkdir()
    for vm in range(500 * times):
        if vm >= 20:
            (trace / f"{vm}.csv").symlink_to(f"{vm % 20}.csv")
            continue
        rows = (
            f"{step * 300};2;{100 * draw()};8388608;{8e6 * draw()};1;{90 * draw()};1;{draw()}"
            for step in range(8640)
        )
        (trace / f"{vm}.csv").write_text("\n".join([BITBRAINS, *rows]))
    return ["import", "bitbrains", trace, "--out", folder / "out"]


def report(folder: Path, times: int) -> Arguments:
    """The 20 trials of `standard`, each of 8 minutes on three hosts."""
    draw, campaign = random.Random(0).random, load("standard")
    campaign = campaign.model_copy(update={"repetitions": campaign.repetitions * times})
    host = results.Host(vcpus=8, ram_mb=3072, cpu_cores=1, disk_iops=1, disk_mbyte_s=1, net_mbit_s=1)
    hosts = dict.fromkeys(["a", "b", "c"], host)
    run = results.Run(
        started_at=0, campaign=campaign, cloud="none", measured_on="emulated", hosts=hosts, versions={}
    )
    results.create(folder, run)
    for planned in plan.trials(campaign):
        trial = results.Trial(
            number=planned.number,
            repetition=planned.repetition,
            policy=planned.arm.name,
            status="complete",
            started_at=0,
        )
        for vm in campaign.vms:
            trial.placements.append(results.Placement(name=vm, flavor="small", requested_at=60, host="a"))
        for measured in planned.measured:
            trial.measurements[measured.name] = Measurement(
                unit="requests", succeeded=9, failed=0, throughput=1 + draw(), p95_ms=1 + draw()
            )
        results.write_trial(folder, trial)
        samples = [
            results.LoadSample(time=at, host=name, resource=resource, load=draw())
            for at in range(0, 480, 5)
            for name in hosts
            for resource in results.RESOURCES
        ]
        results.write_host_load(folder, trial, samples)
    return ["report", folder]


def measure(make: Callable[[Path, int], Arguments], times: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as apart:  # a child's peak memory counts from its parent's
            arguments = apart.submit(make, Path(folder), times).result()
        return cost(*arguments)


def main() -> None:
    cases = {"replay": replay, "import": import_, "report": report}
    print("| Command | Usual, s | Tenfold, s | Ratio | Usual, MiB | Tenfold, MiB | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in sys.argv[1:] or cases:
        (usual_s, _, usual_mib), (large_s, _, large_mib) = (measure(cases[name], times) for times in (1, 10))
        seconds = f"{usual_s:.1f} | {large_s:.1f} | {large_s / usual_s:.1f}"
        print(
            f"| `{name}` | {seconds} | {usual_mib:,.0f} | {large_mib:,.0f} | {large_mib / usual_mib:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
