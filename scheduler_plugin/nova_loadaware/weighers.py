"""The min-max method: on each resource the least loaded candidate scores 1 and the most loaded 0.

Nova multiplies the four scores and adds them to its own weighers'. With no telemetry they are all 0.
"""

import threading
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from nova.scheduler import weights

from nova_loadaware import runtime
from nova_loadaware.arithmetic import RESOURCES, minmax_scores


class Round(NamedTuple):
    """One pass of Nova's weight handler. Its weighers share this, so that they all see one snapshot."""

    owner: runtime.Runtime
    candidates: Sequence[Any]
    scores: Sequence[Sequence[float]]  # a row for each resource, a column for each candidate


_latest = threading.local()


class RoundWeigher(weights.BaseHostWeigher):
    """A weigher that scores all candidates together, from 0 to 1, and never raises."""

    # Fixed, so that Nova does not normalise a second time.
    minval = 0.0
    maxval = 1.0

    def __init__(self) -> None:
        self._runtime = runtime.current()

    def _score(self, this_round: Round, spec: Any) -> Sequence[float]:
        raise NotImplementedError

    def weigh_objects(self, weighed_obj_list: Sequence[Any], weight_properties: Any) -> Sequence[float]:
        try:
            return self._score(self._round(weighed_obj_list, weight_properties), weight_properties)
        except Exception as error:
            self._runtime.log.fault(weight_properties, error)
            return [0.0] * len(weighed_obj_list)

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> float:
        return self.weigh_objects([weights.WeighedHost(host_state, 0.0)], weight_properties)[0]

    def _round(self, candidates: Sequence[Any], spec: Any) -> Round:
        # The handler makes a new list for each pass, and hands that same list to every weigher.
        known = getattr(_latest, "round", None)
        if known and known.candidates is candidates and known.owner is self._runtime:
            return known
        # Stands if anything below fails, so that a fault takes all load out of this round and not just some.
        _latest.round = Round(self._runtime, candidates, [[0.0] * len(candidates)] * len(RESOURCES))
        survey = self._runtime.survey([candidate.obj for candidate in candidates], spec)
        min_range = self._runtime.monitor.settings.min_load_range
        scores = [
            minmax_scores([loads[i] for loads in survey.loads], min_range) for i in range(len(RESOURCES))
        ]
        self._runtime.log.weighed(spec, survey, scores)
        _latest.round = Round(self._runtime, candidates, scores)
        return _latest.round


class _LoadWeigher(RoundWeigher):
    resource: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self._index = RESOURCES.index(self.resource)
        self._multiplier = self._runtime.monitor.settings.multipliers[self._index]

    def weight_multiplier(self, host_state: Any) -> float:
        return self._multiplier

    def _score(self, this_round: Round, spec: Any) -> Sequence[float]:
        return this_round.scores[self._index]


class CpuLoadWeigher(_LoadWeigher):
    resource = "cpu"


class RamLoadWeigher(_LoadWeigher):
    resource = "ram"


class DiskLoadWeigher(_LoadWeigher):
    resource = "disk"


class NetLoadWeigher(_LoadWeigher):
    resource = "net"
