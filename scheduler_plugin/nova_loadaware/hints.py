"""A flavor's load hints. Imports nothing of Nova's, so that tools outside a scheduler start quickly."""

from collections.abc import Mapping
from typing import NamedTuple

PREFIX = "loadaware:"
HINTS = ("cpu_cores", "ram_mb", "disk_mbyte_s", "net_mbit_s", "disk_iops")
# More than any one server has, so a larger hint or capacity was written in another unit.
MOST = {"cpu_cores": 16_384, "disk_mbyte_s": 1_000_000, "net_mbit_s": 6_400_000, "disk_iops": 100_000_000}
# In place of a placed VM's hint: it has CPUs or pages of its own, and uses none of those that are shared.
APART = -1.0
_OFF = ("false", "no", "off", "0", "")


def must_stay(*settings: Mapping[str, str]) -> bool:
    """Whether a VM's metadata or extra specs forbid moving it. A value that is not clearly off does."""
    keys = (f"{PREFIX}stay", f"{PREFIX}ignore_load")
    return any((each.get(key) or "").strip().lower() not in _OFF for each in settings for key in keys)


class Vm(NamedTuple):
    """A VM's size, and its hints in the order of HINTS; None where it has none."""

    vcpus: float
    ram: float
    cpu_cores: float | None = None
    ram_mb: float | None = None
    disk_mbyte_s: float | None = None
    net_mbit_s: float | None = None
    disk_iops: float | None = None

    def pinned(self) -> "Vm":
        return self._replace(cpu_cores=APART)

    def on_huge_pages(self) -> "Vm":
        return self._replace(ram_mb=APART)
