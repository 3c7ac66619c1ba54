"""Names everything that this machine lacks for a lab, and changes nothing."""

import os
import platform
import re
import shutil
from pathlib import Path

from ...errors import listing
from ..commands import run, succeeds

GIB = 1024**3
MEMORY_GIB, DISK_GIB = 6, 8  # for the default lab
# Earlier ones have a podman that cannot lay an overlay over a folder, and lack the keys of Debian 13.
OLDEST_RELEASES = {"debian": 12, "ubuntu": 24}
OLDEST_PODMAN = 4
# Each is tried in a network namespace that ends with the command.
NETWORK_FEATURES = {
    ("veth devices", "veth"): "ip link add probe type veth",
    ("bridges", "bridge"): "ip link add probe type bridge",
    ("the tbf queue", "sch_tbf"): "tc qdisc add dev lo root tbf rate 1mbit burst 32k latency 50ms",
    ("tap devices", "tun"): "ip tuntap add probe mode tap",
}
V1_CONTROL_FILES = {
    "cpu": "cpu.cfs_quota_us",
    "cpuacct": "cpuacct.usage",
    "memory": "memory.limit_in_bytes",
    "blkio": "blkio.throttle.read_iops_device",
}
_GET_CONTROLLER = "boot without cgroup_disable=, and use a VM or a server rather than a container"


def _module(feature: str, name: str) -> str:
    return f"{feature}: run `modprobe {name}`. If that fails, boot into your distribution's standard kernel"


def outdated(release: dict[str, str]) -> list[str]:
    """`release` is the machine's os-release. Debian's testing has no number there."""
    number = release.get("VERSION_ID", "").partition(".")[0]
    is_old = number.isdigit() and int(number) < OLDEST_RELEASES.get(release["ID"], 0)
    if is_old or not shutil.which("apt-get"):
        return [f"Debian 12, Ubuntu 24.04 or a later release of either: this is {release['PRETTY_NAME']}"]
    podman = re.search(r"(\d+)\.\S+", run("podman", "--version")) if shutil.which("podman") else None
    if podman and int(podman[1]) < OLDEST_PODMAN:
        return [f"podman {OLDEST_PODMAN} or newer: upgrade or remove {shutil.which('podman')} {podman[0]}"]
    return []


def missing_cgroup_controllers(root: Path) -> list[str]:
    if (root / "cgroup.controllers").exists():
        present = (root / "cgroup.controllers").read_text().split()
        lacking = (name for name in ("cpu", "memory", "io", "pids") if name not in present)
        return [f"the cgroup v2 {name} controller: {_GET_CONTROLLER}" for name in lacking]
    return [
        f"the cgroup v1 {name} controller with {file}: {_GET_CONTROLLER}"
        for name, file in V1_CONTROL_FILES.items()
        if not (root / name / file).exists()
    ]


def works_in_new_namespace(command: str) -> bool:
    return succeeds("unshare", "--net", *command.split())


def missing_kernel_features() -> list[str]:
    missing = missing_cgroup_controllers(Path("/sys/fs/cgroup"))
    if not Path("/dev/loop-control").exists():
        missing.append(_module("loop devices", "loop"))
    overlay_module = any(Path("/lib/modules", platform.release()).glob("kernel/fs/overlayfs/overlay.ko*"))
    if "overlay" not in Path("/proc/filesystems").read_text().split() and not overlay_module:
        missing.append(_module("overlayfs", "overlay"))
    if os.geteuid() != 0:
        missing.insert(0, "root: run the same command with sudo")
    elif not works_in_new_namespace("true"):
        missing.append("the right to make network namespaces: use a VM or a server rather than a container")
    elif shutil.which("tc"):  # otherwise iproute2 is installed next, and its own error names the feature
        missing += [
            _module(*key) for key, trial in NETWORK_FEATURES.items() if not works_in_new_namespace(trial)
        ]
    return missing


def available_memory_gib(meminfo: str) -> float:
    kib = next(line.split()[1] for line in meminfo.splitlines() if line.startswith("MemAvailable:"))
    return int(kib) * 1024 / GIB


def free_disk_gib(folder: Path) -> float:
    return shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free / GIB


def missing_for_container_guests(machine: Path) -> list[str]:
    needed = {"dev/fuse": "FUSE (`modprobe fuse`)"}
    if not (machine / "sys/fs/cgroup/cgroup.controllers").exists():
        needed |= {
            f"sys/fs/cgroup/{each}": f"the cgroup v1 {each} controller" for each in ("devices", "freezer")
        }
    lacking = (name for path, name in needed.items() if not (machine / path).exists())
    return [f"{name}, for container guests: or set testbed_guests to emulated" for name in lacking]


def check(memory_gib: float, disk_gib: float, folders: list[Path], container_guests: bool = False) -> dict:
    missing = missing_kernel_features()
    if container_guests:
        missing += missing_for_container_guests(Path("/"))
    if platform.machine() != "x86_64":
        missing.append(f"an x86_64 processor: this is {platform.machine()}")
    missing += outdated(platform.freedesktop_os_release())
    if (memory := available_memory_gib(Path("/proc/meminfo").read_text())) < memory_gib:
        advice = "Stop other programs, or declare fewer computes and lower lab_machine_memory_gib"
        missing.append(f"memory: {memory_gib:g} GiB are needed, {memory:.1f} are available. {advice}")
    for folder in folders:
        if (disk := free_disk_gib(folder)) < disk_gib:
            advice = "Free some, or mount a larger disk there"
            missing.append(f"disk: {disk_gib:g} GiB are needed in {folder}, {disk:.1f} are free. {advice}")
    if missing:
        raise listing("Nothing was changed. This machine lacks:", missing)
    return {}
