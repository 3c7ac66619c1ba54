"""From samples to loads. A load is a share of capacity; None, or NaN in an array, is unknown."""

import math
from typing import NamedTuple

import numpy as np

from nova_loadaware.samples import Sample

# Every tuple with one value for each resource has this order.
RESOURCES = ("cpu", "ram", "disk", "net")
Loads = tuple[float | None, ...]

# "1 - idle rate" dips a little under zero on an idle host, and a rate overshoots when scrapes are uneven.
_LEAST_SHARE, _MOST_SHARE = -0.05, 1.25
# A declared capacity may be an estimate, or a promise that the hardware can far exceed.
_MOST_OF_DECLARED = 10.0
# Stands for a load that no host can have. Being the largest, it survives max().
IMPOSSIBLE = math.inf


class Capacity(NamedTuple):
    """What the operator declared for one host."""

    disk_mbyte_s: float | None = None
    disk_iops: float | None = None
    net_mbit_s: float | None = None
    cpu_cores: float | None = None


def share(used: float | None, declared: float | None = None) -> float | None:
    """`used` is a share already, unless a capacity is declared."""
    if used is None or used != used:  # NaN
        return None
    load, most = (used / declared, _MOST_OF_DECLARED) if declared else (used, _MOST_SHARE)
    if not _LEAST_SHARE <= load <= most:
        return IMPOSSIBLE
    return load if load > 0 else 0.0


def disk_load(sample: Sample, capacity: Capacity) -> float | None:
    """The larger of the byte and IOPS shares or, where neither capacity is declared, time under strain."""
    if not capacity.disk_mbyte_s and not capacity.disk_iops:
        return share(sample.disk_busy)
    by_bytes = share(sample.disk_mbyte_s, capacity.disk_mbyte_s) if capacity.disk_mbyte_s else 0.0
    by_iops = share(sample.disk_iops, capacity.disk_iops) if capacity.disk_iops else 0.0
    if by_bytes is None or by_iops is None:  # the missing one may be the one that is saturated
        return None
    return max(by_bytes, by_iops)


def net_load(sample: Sample, capacity: Capacity) -> float | None:
    if not capacity.net_mbit_s:
        return share(sample.net_link)
    load = share(sample.net_mbit_s, capacity.net_mbit_s)
    # A virtual link may well exceed the speed that it reports, but not that and the declared one too.
    if load and load > _MOST_SHARE and share(sample.net_link) == IMPOSSIBLE:
        return IMPOSSIBLE
    return load


def loads_of(sample: Sample, capacity: Capacity) -> Loads:
    """Any of them may be IMPOSSIBLE."""
    return share(sample.cpu), share(sample.ram), disk_load(sample, capacity), net_load(sample, capacity)


def minmax_scores(values: np.ndarray, min_range: float = 0.0) -> np.ndarray:
    """Score the least loaded host 1 and the most loaded 0. An unmeasured one scores 0 and sets no end."""
    measured = values[~np.isnan(values)]
    if not measured.size:
        return np.zeros_like(values)
    return np.fmax(1.0 - (values - measured.min()) / (max(np.ptp(measured), min_range) or 1.0), 0.0)


def over_limit(host_loads: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Which loads exceed their limit. A limit of 1 is switched off."""
    return (host_loads > limits) & (limits < 1)


def last_step_before(time: float, step: int) -> int:
    """The latest multiple of step that is strictly before time."""
    return (math.ceil(time / step) - 1) * step
