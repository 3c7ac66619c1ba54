"""Serves each container guest's load under the names of Debian's libvirt exporter, which cannot read LXC.

CPU and memory are those of the guest's cgroups, the network is its tap's, and disk bytes are its processes'.
Nothing counts a guest's disk requests, so the host's are shared out by the bytes that each guest moved.
"""

import contextlib
import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from cgroup_exporter import V1, V2, serve, table

PORT = 9177
RUNNING = Path("/run/libvirt/lxc")
DIRECTIONS = ("read", "write")


class Guest(NamedTuple):
    cpu_s: float
    allowed_bytes: int
    disk_bytes: Counter[str]
    received: int
    sent: int
    vcpus: int = 1


def disk_bytes(group: Path) -> Counter[str]:
    """A process's figures include those of its children that have ended."""
    moved: Counter[str] = Counter()
    for pid in (group / "cgroup.procs").read_text().split():
        with contextlib.suppress(OSError):  # it has just ended
            figures = table(Path(f"/proc/{pid}/io"))
            moved.update({way: figures[f"{way}_bytes:"] for way in DIRECTIONS})
    return moved


def read_guest(domain: ElementTree.Element) -> Guest:
    top = V1 / "cpuacct" if V1.exists() else V2
    [group] = top.glob(f"machine/*-{domain.findtext('name')}.libvirt-lxc")
    if V1.exists():
        cpu_s = int((group / "cpuacct.usage").read_text()) / 1e9
    else:
        cpu_s = table(group / "cpu.stat")["usage_usec"] / 1e6
    taps = [Path("/sys/class/net", each.attrib["dev"]) for each in domain.findall("devices/interface/target")]
    # What a tap sends, its guest receives.
    received, sent = (
        sum(int((tap / f"statistics/{way}_bytes").read_text()) for tap in taps) for way in ("tx", "rx")
    )
    allowed_bytes, vcpus = int(domain.findtext("memory", "0")) * 1024, int(domain.findtext("vcpu", "1"))
    return Guest(cpu_s, allowed_bytes, disk_bytes(group), received, sent, vcpus)


def read_guests() -> dict[str, Guest]:
    guests = {}
    for path in RUNNING.glob("instance-*.xml"):
        with contextlib.suppress(OSError, ValueError, ElementTree.ParseError):  # it is starting or ending
            for domain in ElementTree.parse(path).iter("domain"):
                guests[domain.findtext("uuid", "")] = read_guest(domain)
    return guests


def host_requests() -> Counter[str]:
    disk = Path("/var/lib/nova/instances").stat().st_dev
    rows = map(str.split, Path("/proc/diskstats").read_text().splitlines())
    row = next(row for row in rows if os.makedev(int(row[0]), int(row[1])) == disk)
    return Counter(read=int(row[3]), write=int(row[7]))


class Counters:
    def __init__(self, requests: Counter[str]) -> None:
        self._requests = requests
        self._seen: dict[str, Counter[str]] = {}
        self._totals: dict[str, dict[str, float]] = {}

    def page(self, guests: dict[str, Guest], requests: Counter[str]) -> str:
        # Subtracting counters drops what is below zero, as when a process was read in the midst of ending.
        moved = {uuid: guest.disk_bytes - self._seen.get(uuid, Counter()) for uuid, guest in guests.items()}
        by_all, asked = sum(moved.values(), Counter[str]()), requests - self._requests
        self._seen = {
            uuid: guest.disk_bytes | self._seen.get(uuid, Counter()) for uuid, guest in guests.items()
        }
        self._totals = {uuid: self._totals.get(uuid, dict.fromkeys(DIRECTIONS, 0.0)) for uuid in guests}
        self._requests = requests
        lines = ["libvirt_up 1"]
        for uuid, guest in guests.items():
            figures: dict[str, float] = {
                "info_cpu_time_seconds_total": guest.cpu_s,
                "info_virtual_cpus": guest.vcpus,
                "info_maximum_memory_bytes": guest.allowed_bytes,
                "info_memory_usage_bytes": guest.allowed_bytes,
                "interface_stats_receive_bytes_total": guest.received,
                "interface_stats_transmit_bytes_total": guest.sent,
            }
            for way in DIRECTIONS:
                self._totals[uuid][way] += asked[way] * moved[uuid][way] / (by_all[way] or 1)
                figures[f"block_stats_{way}_requests_total"] = self._totals[uuid][way]
                figures[f"block_stats_{way}_bytes_total"] = self._seen[uuid][way]
            for name, value in figures.items():
                # A disk without a file would be taken for one on shared storage.
                labels = f'uuid="{uuid}"' + ',source_file="rootfs"' * name.startswith("block")
                lines.append(f"libvirt_domain_{name}{{{labels}}} {value}")
        return "\n".join([*lines, ""])


if __name__ == "__main__":
    counters = Counters(host_requests())
    serve(PORT, lambda: counters.page(read_guests(), host_requests()))
