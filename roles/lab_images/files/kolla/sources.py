"""usage: sources.py WORK_FOLDER LOCKS_FOLDER

Lays out folders in place of the tarballs that kolla-build fetches, and prints the settings that name them.
The services are installed from their wheels in openstack-base, so a "source" holds only its etc/.
"""

import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import yaml

COLLECTIONS = (
    "ansible/mariadb",
    "ansible/mysql",
    "ansible/posix",
    "community/library_inventory_filtering_v1",
    "community/mysql",
    "community/rabbitmq",
    "openstack/cloud",
)
LAST_WITH_OPENVSWITCH = "ansible==9.13.0"
SERVICES = ("glance", "keystone", "neutron", "nova")
# Where each Dockerfile looks for the service's files.
ETC = {"glance": "etc", "keystone": "etc", "neutron": "etc/neutron", "nova": "etc/nova"}


def unpack(target: Path, constraints: Path | None, *packages: str) -> Path:
    pinned = ["--constraints", str(constraints)] if constraints else []
    subprocess.run(
        ["uv", "pip", "install", "-q", "--no-deps", "--target", target, *pinned, *packages], check=True
    )
    return target


def lay_out(work: Path, locks: Path) -> dict[str, Path]:
    shutil.rmtree(work / "sources", ignore_errors=True)
    names = ["openstack-base", "kolla-toolbox", "placement-base", *(f"{name}-base" for name in SERVICES)]
    sources = {name: work / "sources" / name for name in names}

    wheels = unpack(work / "wheels", locks / "openstack.txt", *SERVICES)
    for name in SERVICES:
        shutil.copytree(wheels / "etc" / name, sources[f"{name}-base"] / ETC[name])
    placement = sources["placement-base"] / "etc" / "placement"
    placement.mkdir(parents=True)
    (placement / "placement.conf").touch()

    for image, lock in ("openstack-base", "openstack.txt"), ("kolla-toolbox", "ansible.txt"):
        sources[image].mkdir()
        shutil.copyfile(locks / lock, sources[image] / "upper-constraints.txt")

    wanted = sources["kolla-toolbox"] / "collections" / "ansible_collections"
    installed = Path(str(resources.files("kolla"))).parent / "ansible_collections"
    older = unpack(work / "older", None, LAST_WITH_OPENVSWITCH) / "ansible_collections"
    for name, origin in (dict.fromkeys(COLLECTIONS, installed) | {"openvswitch/openvswitch": older}).items():
        shutil.copytree(origin / name, wanted / name, ignore=shutil.ignore_patterns("tests", "docs", ".*"))
    return sources


def main() -> None:
    sources = lay_out(Path(sys.argv[1]), Path(sys.argv[2]))
    print(f"[DEFAULT]\nrepos_yaml = {Path(__file__).resolve().with_name('repos.yaml')}")
    for name in yaml.safe_load(resources.files("kolla.common").joinpath("sources.yaml").read_text()):
        setting = f"type = local\nlocation = {sources[name]}" if name in sources else "enabled = false"
        print(f"[{name}]\n{setting}")


if __name__ == "__main__":
    main()
