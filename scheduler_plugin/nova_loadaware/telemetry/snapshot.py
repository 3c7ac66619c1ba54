"""Samples reduced to one summary a host: all that a request ever reads."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from nova_loadaware.arithmetic.loads import IMPOSSIBLE, RESOURCES, Capacity, Loads, loads_of
from nova_loadaware.samples import Sample
from nova_loadaware.telemetry.doubts import Doubts
from nova_loadaware.telemetry.hardware import Insides
from nova_loadaware.telemetry.names import Directory

UNMEASURED: Loads = (None,) * len(RESOURCES)


class Summary(NamedTuple):
    loads: Loads
    times: Sequence[float]  # when each load was measured
    capacity: Sequence[float | None]  # as declared, in the order of a flavor's hints; Nova knows the RAM


_UNKNOWN_HOST = Summary(UNMEASURED, [-math.inf] * len(RESOURCES), [None] * 5)


def summarise(samples: Sequence[Sample], capacity: Capacity, doubts: Doubts) -> Summary:
    """Reduce one host's samples, oldest first, to the latest usable load of each resource."""
    loads, times = list(UNMEASURED), list(_UNKNOWN_HOST.times)
    for sample in reversed(samples):
        for index, load in enumerate(loads_of(sample, capacity)):
            if load == IMPOSSIBLE:
                doubts.impossible(sample.host, RESOURCES[index], sample.time)
            elif loads[index] is None and load is not None:
                loads[index], times[index] = load, sample.time
        if None not in loads:
            break
    declared = capacity.cpu_cores, None, capacity.disk_mbyte_s, capacity.net_mbit_s, capacity.disk_iops
    return Summary(tuple(loads), tuple(times), declared)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Each array has a row for each of the directory's targets, and a last one for hosts that have none."""

    time: int | None  # the last step it covers, which identifies it; None before the first refresh
    hosts: Mapping[str, Summary]  # by the source's names
    directory: Directory
    loads: np.ndarray  # NaN is unknown
    times: np.ndarray
    capacity: np.ndarray
    mean: np.ndarray  # NaN unless a history is kept
    peak: np.ndarray
    problem: str | None = None  # what went wrong in the last refresh
    history_problem: str | None = None
    insides: Insides | None = None  # of a source that sees them

    @cached_property
    def made_of(self) -> np.ndarray:
        """`capacity`, and where none is declared, what the source knows of the hardware."""
        found = np.full_like(self.capacity, np.nan)
        if self.insides:
            hardware = self.insides.hardware
            found[:, [0, 1, 3]] = np.column_stack([hardware.cpus, hardware.ram_mb, hardware.link_mbit_s])
        return np.where(np.isnan(self.capacity), found, self.capacity)

    @classmethod
    def of(
        cls, time: int | None, directory: Directory, summaries: Sequence[Summary], problem: str | None
    ) -> "Snapshot":
        loads, times, capacity = (
            np.array(rows, float) for rows in zip(*summaries, _UNKNOWN_HOST, strict=True)
        )
        no_history = np.full_like(loads, np.nan)
        hosts = MappingProxyType(dict(zip(directory.nodenames, summaries, strict=True)))
        return cls(time, hosts, directory, loads, times, capacity, no_history, no_history, problem)
