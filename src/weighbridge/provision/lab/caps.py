"""Caps a running lab host's CPU, memory, disk and network.

The cgroup files are written directly and read back, because `podman update` reports success for
disk caps that it has not set.
"""

import json
import os
from pathlib import Path

from ...errors import about
from ..commands import run

CPU_PERIOD_US = 20_000  # short, so that a host at its cap is slow rather than stopped now and then
GUESTS = "machine"  # the cgroup in which libvirt puts them


def cgroup_version(root: Path) -> int:
    return 2 if (root / "cgroup.controllers").exists() else 1


def cgroup_settings(root: Path, parent: str, leaf: str, device: str, caps: dict) -> dict[Path, str]:
    """The control files to write, in order, each with the line that it must then hold.

    The lab gets no extra CPU weight: load generators would wait behind it, and report that as latency.
    """
    quota = max(round(caps["cpu_cores"] * CPU_PERIOD_US), 1000)  # the kernel's least
    capped = GUESTS if caps["only_guests_cpu"] else ""
    memory = caps["memory_mb"] * 1024**2
    iops, rate = round(caps["disk_iops"]), round(caps["disk_mbyte_s"] * 1e6)
    if cgroup_version(root) == 2:
        group = root / parent / leaf
        return {
            group / capped / "cpu.max": f"{quota} {CPU_PERIOD_US}",
            group / "memory.max": str(memory),
            group / "io.max": f"{device} rbps={rate} wbps={rate} riops={iops} wiops={iops}",
        }
    cpu, blkio = root / "cpu" / parent / leaf / capped, root / "blkio" / parent / leaf
    return {
        cpu / "cpu.cfs_period_us": str(CPU_PERIOD_US),
        cpu / "cpu.cfs_quota_us": str(quota),
        root / "memory" / parent / leaf / "memory.limit_in_bytes": str(memory),
        blkio / "blkio.throttle.read_iops_device": f"{device} {iops}",
        blkio / "blkio.throttle.write_iops_device": f"{device} {iops}",
        blkio / "blkio.throttle.read_bps_device": f"{device} {rate}",
        blkio / "blkio.throttle.write_bps_device": f"{device} {rate}",
    }


def make_guests_group(root: Path, parent: str, leaf: str) -> None:
    """Before the first guest, so that it is capped and counted from the start."""
    if cgroup_version(root) == 1:
        for controller in ("cpu", "cpuacct"):
            (root / controller / parent / leaf / GUESTS).mkdir(exist_ok=True)
        return
    # Unless a group below hands the controller on, the host's systemd switches it off, cap and all.
    for group in (root / parent / leaf, root / parent / leaf / GUESTS):
        group.mkdir(exist_ok=True)
        (group / "cgroup.subtree_control").write_text("+cpu")


def set_control_file(path: Path, line: str) -> bool:
    if line in path.read_text().splitlines():
        return False
    path.write_text(line)
    if line not in path.read_text().splitlines():
        raise OSError(f"{path} reads {path.read_text().strip()!r} after {line!r} was written")
    return True


def shape_link(namespace: str, link: str, mbit_s: float) -> bool:
    bytes_s, tc = round(mbit_s * 1e6 / 8), ("tc", "-n", namespace)
    queues = json.loads(run(*tc, "-j", "qdisc", "show", "dev", link))
    if any(queue["kind"] == "tbf" and queue["options"]["rate"] == bytes_s for queue in queues):
        return False
    tbf = ("tbf", "rate", f"{bytes_s}bps", "burst", "32k", "latency", "10ms")
    run(*tc, "qdisc", "replace", "dev", link, "root", *tbf)
    return True


def cap(name: str, lab: dict, capacity: dict, memory_overhead_mb: int, only_guests_cpu: bool = False) -> dict:
    state, fabric, root = Path(lab["state_dir"]), lab["fabric"], Path("/sys/fs/cgroup")
    leaf = "libpod-" + run(state / "podman", "container", "inspect", "--format={{.Id}}", name)
    disk = (state / "hosts" / name / "instances").stat().st_dev
    caps = capacity | {
        "memory_mb": capacity["ram_mb"] + memory_overhead_mb,
        "only_guests_cpu": only_guests_cpu,
    }
    settings = cgroup_settings(root, lab["cgroup"], leaf, f"{os.major(disk)}:{os.minor(disk)}", caps)
    with about(f"{name} could not be capped"):
        if only_guests_cpu:
            make_guests_group(root, lab["cgroup"], leaf)
        changes = [set_control_file(path, line) for path, line in settings.items()]

    # A queue shapes what leaves a link, so each direction is capped at its own end.
    (inner,) = json.loads(run("ip", "-n", f"{fabric}.{name}", "-j", "link", "show", "data"))
    ports = json.loads(run("ip", "-n", fabric, "-j", "link"))
    outer = next(port["ifname"] for port in ports if port["ifindex"] == inner["link_index"])
    for namespace, link in ((f"{fabric}.{name}", "data"), (fabric, outer)):
        changes.append(shape_link(namespace, link, capacity["net_mbit_s"]))
    return {"changed": any(changes)}
