"""Narrows a host's CPU and RAM load to the pool that a VM would draw on.

A host's CPUs are a shared set, a dedicated set for pinned VMs, and those that it keeps for itself. Its RAM is
ordinary memory and huge pages. A pool's load is the host's, less what the other pools use, over its size.
"""

import math
from collections.abc import Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from nova_loadaware.arithmetic.tables import of_columns, take
from nova_loadaware.telemetry.hardware import Insides

CPU, RAM = 0, 1
# A pool's load that may be off by more than this share is called a guess.
_NEAR_ENOUGH = 0.1


class Needs(NamedTuple):
    pinned: bool = False
    huge_pages: bool = False

    @classmethod
    def of(cls, spec: Any) -> "Needs":
        """From the NUMA topology that Nova has made of the flavor and the image, or else the flavor."""
        specs = spec.flavor.extra_specs if "extra_specs" in spec.flavor else {}
        policy, page = specs.get("hw:cpu_policy"), specs.get("hw:mem_page_size")
        if "numa_topology" in spec and spec.numa_topology:
            cell = spec.numa_topology.cells[0]
            policy, page = cell.cpu_policy, cell.pagesize
        small_pages = (None, "small", "4", "4KB", -1, 4)  # Nova writes "small" as -1, and sizes in KiB
        return cls(policy == "dedicated", page not in small_pages)


class _Cpus(NamedTuple):
    """In CPUs. The other pools' use is a range where it is not known which CPUs they have."""

    size: float
    least_elsewhere: float
    most_elsewhere: float
    pinned: float  # what Nova has handed to pinned VMs
    dedicated: float  # what it may hand to them


class Pools:
    """Arrays have a row for each host and, if they have columns, one for CPU and one for RAM."""

    def __init__(self, insides: Insides, rows: np.ndarray, hosts: Sequence[Any], needs: Needs) -> None:
        self._insides, self._needs = insides, needs
        self._whole = take(of_columns(insides.hardware.cpus, insides.hardware.ram_mb), rows)
        self.size = np.copy(self._whole)
        self._elsewhere = np.zeros_like(self.size)
        self._most_elsewhere = np.zeros(len(hosts))
        self.pinned, self.dedicated = np.zeros(len(hosts)), np.zeros(len(hosts))
        self._divide_cpus(rows, hosts)
        self._divide_ram(rows, hosts)
        self.divided = np.abs(self.size - self._whole) > 0  # which NaN is not

    def narrowed(self, loads: np.ndarray) -> np.ndarray:
        """`loads` has a column for each resource. Where a pool's load is a range, this is its top."""
        return self._narrowed(loads, self._elsewhere)

    def at_least(self, loads: np.ndarray) -> np.ndarray:
        return self._narrowed(loads, of_columns(self._most_elsewhere, self._elsewhere[:, RAM]))

    def guessed(self, loads: np.ndarray) -> list[int]:
        """The hosts whose CPU load may be well below what narrowed() says."""
        if (self._most_elsewhere == self._elsewhere[:, CPU]).all():
            return []
        spread = self.narrowed(loads)[:, CPU] - self.at_least(loads)[:, CPU]
        return np.flatnonzero(spread > _NEAR_ENOUGH).tolist()

    def worth_reading(self) -> list[int]:
        """The hosts, of those not met before, for which the load of each CPU tells more than the host's."""
        small = self._whole[:, CPU] > (1 + _NEAR_ENOUGH) * self.size[:, CPU]
        worth = self.divided[:, CPU] if self._needs.pinned else small
        return self._newly_met[worth[self._newly_met]].tolist()

    def _narrowed(self, loads: np.ndarray, elsewhere: np.ndarray) -> np.ndarray:
        narrowed, whole = np.copy(loads), loads[:, :2]
        pool = np.clip((whole * self._whole - elsewhere) / self.size, 0, 1)
        narrowed[:, :2] = np.where(self.divided | (elsewhere > 0), pool, whole)
        return narrowed

    def _divide_cpus(self, rows: np.ndarray, hosts: Sequence[Any]) -> None:
        counts = self._whole[:, CPU]
        shared = np.fromiter(map(attrgetter("vcpus_total"), hosts), float, len(hosts))
        which = np.flatnonzero(counts > (1 if self._needs.pinned else shared))
        # The shared set stays as it is from one request to the next; the free dedicated CPUs do not.
        known = self._insides.shared_sets
        table = take(known, rows[which])
        self._newly_met = which if self._needs.pinned else which[table[:, 0] != shared[which]]
        for index in self._newly_met.tolist():
            loads = self._insides.cpu_loads.get(int(rows[index]))
            found = shared[index], *_cpus(hosts[index], int(counts[index]), loads, self._needs.pinned)
            table[np.searchsorted(which, index)] = found
            if not self._needs.pinned:
                known[rows[index]] = found
        cpus = _Cpus(*table[:, 1:].T)
        self.size[which, CPU], self._elsewhere[which, CPU] = cpus.size, cpus.least_elsewhere
        self._most_elsewhere[which] = cpus.most_elsewhere
        self.pinned[which], self.dedicated[which] = cpus.pinned, cpus.dedicated

    def _divide_ram(self, rows: np.ndarray, hosts: Sequence[Any]) -> None:
        hardware: Any = self._insides.hardware
        huge, free = hardware.huge_mb[rows], hardware.free_huge_mb[rows]
        # The kernel reports pages of other sizes than its default as used, whether or not they are.
        other_sizes = np.maximum(hardware.all_huge_mb[rows] - huge, 0)
        if not self._needs.huge_pages:
            self.size[:, RAM] -= huge + other_sizes
            self._elsewhere[:, RAM] = huge - free + other_sizes
            return
        for index in np.flatnonzero(other_sizes).tolist():
            self._elsewhere[index, RAM] = np.clip(
                _free_pages_mb(hosts[index], huge[index] + other_sizes[index]) - free[index],
                0,
                other_sizes[index],
            )


def _free_pages_mb(host: Any, pool_mb: float) -> float:
    """By Nova's count. Without one, all that it has allocated is taken to be huge pages."""
    cells = host.numa_topology.cells if host.numa_topology else ()
    pages = [each for cell in cells if "mempages" in cell for each in cell.mempages if each.size_kb > 64]
    if not pages:
        return pool_mb - (host.total_usable_ram_mb - host.free_ram_mb)
    return sum(each.free_kb for each in pages) / 1024


def _cpus(host: Any, count: int, loads: Mapping[int, float] | None, for_pinned: bool) -> _Cpus:
    cells = host.numa_topology.cells if host.numa_topology else ()
    shared, dedicated, pinned = (
        {cpu for cell in cells for cpu in getattr(cell, name)}
        for name in ("cpuset", "pcpuset", "pinned_cpus")
    )
    pool = dedicated - pinned if for_pinned else shared
    size = len(pool) or (count - host.vcpus_total if for_pinned else host.vcpus_total)
    # Nova may take free dedicated CPUs offline, and then they have no series.
    may_be_offline = for_pinned and bool(pool)
    if not (0 < size < count or may_be_offline):
        least, most, size = 0.0, 0.0, count
    elif not loads:
        least, most = 0.0, count if may_be_offline else count - size
    elif may_be_offline or (pool and pool <= loads.keys()):
        least = most = math.fsum(load for cpu, load in loads.items() if cpu not in pool)
    else:
        ordered = sorted(loads.values())
        least, most = math.fsum(ordered[: count - size]), math.fsum(ordered[size:])
    return _Cpus(size, least, most, len(pinned), len(dedicated))
