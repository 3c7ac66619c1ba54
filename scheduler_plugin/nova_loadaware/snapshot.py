"""Samples reduced to one summary a host: all that a request ever reads."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nova_loadaware import arithmetic
from nova_loadaware.arithmetic import RESOURCES, Capacity, Loads
from nova_loadaware.names import Directory
from nova_loadaware.samples import Sample

UNMEASURED: Loads = (None,) * len(RESOURCES)


class Summary(NamedTuple):
    loads: Loads
    times: tuple[float, ...]  # when each load was measured
    oldest: float  # the earliest of those

    def since(self, cutoff: float) -> Loads:
        """The loads, without those measured at or before cutoff."""
        if self.oldest > cutoff:
            return self.loads
        return tuple(
            load if time > cutoff else None for load, time in zip(self.loads, self.times, strict=True)
        )


def summarise(samples: Sequence[Sample], capacity: Capacity) -> Summary:
    """Reduce one host's samples, oldest first, to the latest usable load of each resource."""
    loads = list(UNMEASURED)
    times = [-math.inf] * len(RESOURCES)
    for sample in reversed(samples):
        for index, load in enumerate(arithmetic.loads(sample, capacity)):
            if loads[index] is None and load is not None:
                loads[index], times[index] = load, sample.time
        if None not in loads:
            break
    return Summary(tuple(loads), tuple(times), min(times))


@dataclass(frozen=True)
class Snapshot:
    time: int | None  # the last step it covers, which identifies it; None before the first refresh
    hosts: Mapping[str, Summary]  # by the source's names
    directory: Directory
    problem: str | None = None  # what went wrong in the last refresh
