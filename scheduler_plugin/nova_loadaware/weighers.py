"""The weighers that Nova loads. List them after Nova's own, whose total they read. They never raise."""

import threading
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from nova.scheduler import weights

from nova_loadaware import rounds, runtime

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
        points: rounds.Points
        owner, candidates, points = getattr(_latest, "round", (None, None, {}))
        if owner is not self._runtime or candidates is not weighed_obj_list:
            try:
                points = rounds.play(self._runtime, weighed_obj_list, weight_properties)
            except Exception as error:
                self._runtime.log.fault(weight_properties, error)
                points = {}
            _latest.round = self._runtime, weighed_obj_list, points
        # The first of our weighers also carries the server group's points.
        own = points.get(self.part, np.zeros(len(weighed_obj_list)))
        return (own + points.pop(rounds.SOFT_GROUP, 0.0)).tolist()

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> float:
        return self.weigh_objects([weights.WeighedHost(host_state, 0.0)], weight_properties)[0]


class HeadroomWeigher(_Weigher):
    part = rounds.HEADROOM

    def __init__(self) -> None:
        super().__init__()
        self._runtime.look_back()


class CpuLoadWeigher(_Weigher):
    part = "cpu"


class RamLoadWeigher(_Weigher):
    part = "ram"


class DiskLoadWeigher(_Weigher):
    part = "disk"


class NetLoadWeigher(_Weigher):
    part = "net"
