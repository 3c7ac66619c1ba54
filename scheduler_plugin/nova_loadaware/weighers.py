"""The weighers that Nova loads. List them after Nova's own, whose total they read.

Each gives a host from 0 points up to its multiplier. They never raise: with no telemetry, or after a fault,
they give no points, and Nova's own weighers decide.
"""

import threading
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nova.scheduler import weights

from nova_loadaware.scheduling import runtime, scoring

_latest = threading.local()


class _Weigher(weights.BaseHostWeigher):
    """Gives finished points: with these ends and a multiplier of 1, Nova leaves them as they are."""

    minval = 0.0
    maxval = 1.0
    part: ClassVar[str]

    def __init__(self) -> None:
        self._runtime = runtime.current()
        self._runtime.weighers.add(self.part)

    def weigh_objects(self, weighed_obj_list: Sequence[Any], weight_properties: Any) -> list[float]:
        # The handler makes a new list for each pass, and hands that same list to every weigher.
        points: scoring.Points
        owner, candidates, points = getattr(_latest, "scored", (None, None, {}))
        if owner is not self._runtime or candidates is not weighed_obj_list:
            try:
                points = scoring.points_for(self._runtime, weighed_obj_list, weight_properties)
            except Exception as error:
                self._runtime.fault(weight_properties, error)
                points = {}
            _latest.scored = self._runtime, weighed_obj_list, points
        # The first of our weighers also carries the server group's points.
        own = points.get(self.part, np.zeros(len(weighed_obj_list)))
        return (own + points.pop(scoring.SOFT_GROUP, 0.0)).tolist()

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> float:
        return self.weigh_objects([weights.WeighedHost(host_state, 0.0)], weight_properties)[0]


class HeadroomWeigher(_Weigher):
    """Prefers the host whose risk of overload the new VM raises least.

    A host's load is forecast from its history, its latest sample and the VMs that are too new to show in
    either. The VM's demand comes from its flavor's hints, or else from its size. Risks are summed over CPU,
    RAM, disk and network, and a tenth of the risk earns a tenth of the multiplier more. The arithmetic is in
    arithmetic/forecast.py and arithmetic/risk.py.
    """

    part = scoring.HEADROOM

    def __init__(self) -> None:
        super().__init__()
        self._runtime.look_back()


class CpuLoadWeigher(_Weigher):
    """Gives full points to the host with the least CPU load in the latest sample, and none to the busiest.

    The hosts between get points in proportion, and one that is not measured gets none. This weigher and the
    next three make up the policy `minmax`.
    """

    part = "cpu"


class RamLoadWeigher(_Weigher):
    """Prefers the host with the least memory in use in the latest sample, on CpuLoadWeigher's scale."""

    part = "ram"


class DiskLoadWeigher(_Weigher):
    """Prefers the host with the least disk load in the latest sample, on CpuLoadWeigher's scale."""

    part = "disk"


class NetLoadWeigher(_Weigher):
    """Prefers the host with the least network load in the latest sample, on CpuLoadWeigher's scale."""

    part = "net"
