"""Keeps a server group's soft affinity or anti-affinity ahead of load.

The load weighers outweigh Nova's, the two for server groups among them. This repeats those two's verdict
with more weight, but only while load counts: raising their multipliers would also change the fallback.
"""

from collections.abc import Sequence
from typing import Any

from nova.scheduler.weights import affinity
from nova.weights import normalize

from nova_loadaware.weighers import Round, RoundWeigher

# One member more or less outweighs all load until hosts differ by this many members. With the default
# multipliers that comes to 10,000, far below the 1,000,000 of a failed build or a move between cells.
_TIMES_LOAD = 25


class SoftGroupWeigher(RoundWeigher):
    def __init__(self) -> None:
        super().__init__()
        self._multiplier = _TIMES_LOAD * sum(self._runtime.monitor.settings.multipliers)
        stock = affinity.ServerGroupSoftAffinityWeigher(), affinity.ServerGroupSoftAntiAffinityWeigher()
        self._by_policy = {weigher.policy_name: weigher for weigher in stock}

    def weight_multiplier(self, host_state: Any) -> float:
        return self._multiplier

    def _score(self, this_round: Round, spec: Any) -> Sequence[float]:
        candidates = this_round.candidates
        stock = self._by_policy.get(spec.instance_group.policy) if spec.instance_group else None
        if stock is None or not any(map(any, this_round.scores)):
            return [0.0] * len(candidates)
        verdicts = zip(candidates, normalize(stock.weigh_objects(candidates, spec)), strict=True)
        return list(normalize([stock.weight_multiplier(host.obj) * verdict for host, verdict in verdicts]))
