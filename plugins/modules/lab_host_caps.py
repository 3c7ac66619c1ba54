"""Caps a running lab host's CPU, memory, disk and network.

The cgroup files are written directly and read back, because `podman update` reports success for
disk caps that it has not set.
"""

import json
import os
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule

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
    if cgroup_version(root) == 2:
        (root / parent / leaf / "cgroup.subtree_control").write_text("+cpu")
    for top in [root] if cgroup_version(root) == 2 else [root / "cpu", root / "cpuacct"]:
        (top / parent / leaf / GUESTS).mkdir(exist_ok=True)


def set_control_file(path: Path, line: str) -> bool:
    if line in path.read_text().splitlines():
        return False
    path.write_text(line)
    if line not in path.read_text().splitlines():
        raise OSError(f"{path} reads {path.read_text().strip()!r} after {line!r} was written")
    return True


def shape_link(module: AnsibleModule, namespace: str, link: str, mbit_s: float) -> bool:
    bytes_s = round(mbit_s * 1e6 / 8)
    tc = ["tc", "-n", namespace]
    queues = json.loads(module.run_command([*tc, "-j", "qdisc", "show", "dev", link], check_rc=True)[1])
    if any(queue["kind"] == "tbf" and queue["options"]["rate"] == bytes_s for queue in queues):
        return False
    tbf = ["tbf", "rate", f"{bytes_s}bps", "burst", "32k", "latency", "10ms"]
    module.run_command([*tc, "qdisc", "replace", "dev", link, "root", *tbf], check_rc=True)
    return True


def main() -> None:
    module = AnsibleModule(
        {
            "name": {"required": True},
            "fabric": {"required": True},
            "cgroup": {"required": True},
            "state_dir": {"type": "path", "required": True},
            "only_guests_cpu": {"type": "bool", "default": False},
            "memory_mb": {"type": "int", "required": True},
            **{
                cap: {"type": "float", "required": True}
                for cap in ("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s")
            },
        }
    )
    name, fabric, state = module.params["name"], module.params["fabric"], Path(module.params["state_dir"])

    def output(*command: str) -> str:
        return str(module.run_command(list(command), check_rc=True)[1]).strip()

    leaf = "libpod-" + output(str(state / "podman"), "container", "inspect", "--format={{.Id}}", name)
    disk = (state / "hosts" / name / "instances").stat().st_dev
    root = Path("/sys/fs/cgroup")
    device = f"{os.major(disk)}:{os.minor(disk)}"
    settings = cgroup_settings(root, module.params["cgroup"], leaf, device, module.params)
    try:
        if module.params["only_guests_cpu"]:
            make_guests_group(root, module.params["cgroup"], leaf)
        changes = [set_control_file(path, line) for path, line in settings.items()]
    except OSError as error:
        module.fail_json(msg=f"{name} could not be capped: {error}")

    # A queue shapes what leaves a link, so each direction is capped at its own end.
    (inner,) = json.loads(output("ip", "-n", f"{fabric}.{name}", "-j", "link", "show", "data"))
    ports = json.loads(output("ip", "-n", fabric, "-j", "link"))
    outer = next(port["ifname"] for port in ports if port["ifindex"] == inner["link_index"])
    for namespace, link in ((f"{fabric}.{name}", "data"), (fabric, outer)):
        changes.append(shape_link(module, namespace, link, module.params["net_mbit_s"]))
    module.exit_json(changed=any(changes), cgroup_version=cgroup_version(root))


if __name__ == "__main__":
    main()
