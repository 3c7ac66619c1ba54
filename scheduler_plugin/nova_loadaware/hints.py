"""A flavor's load hints. Imports nothing of Nova's, so that tools outside a scheduler start quickly."""

from typing import NamedTuple

PREFIX = "loadaware:"
HINTS = ("cpu_cores", "ram_mb", "disk_mbyte_s", "net_mbit_s", "disk_iops")


class Vm(NamedTuple):
    """A VM's size, and its hints in the order of HINTS; None where it has none."""

    vcpus: float
    ram: float
    cpu_cores: float | None = None
    ram_mb: float | None = None
    disk_mbyte_s: float | None = None
    net_mbit_s: float | None = None
    disk_iops: float | None = None
