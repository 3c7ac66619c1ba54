"""A policy's filters and weighers, asked only about what has changed since the last request.

Nova's own classes judge each host by that host and a part of the request, so their answers are kept until
either changes. Any other class may read anything, and is asked about every host every time. The sum is that
of Nova's weight handler, operation for operation, and a test holds it to that handler.
"""

import functools
import itertools
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from nova.scheduler.weights import WeighedHost
from nova.scheduler.weights.affinity import ServerGroupSoftAffinityWeigher, ServerGroupSoftAntiAffinityWeigher

from nova_loadaware import offline
from nova_loadaware.hints import PREFIX
from nova_loadaware.share import AllocatedShareWeigher
from weighbridge.replay.cluster import Cluster

_KINDS_KEPT = 500
_BY_GROUP = (ServerGroupSoftAffinityWeigher, ServerGroupSoftAntiAffinityWeigher)


def _is_novas(judge: object) -> bool:
    return type(judge).__module__.startswith("nova.scheduler.")


class _Answers:
    """One for each host, as of some version of that host."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._values = np.zeros(len(cluster.states))
        self._versions = np.full(len(cluster.states), -1)

    def of(self, rows: np.ndarray, ask: Callable[[list[Any]], list[Any]]) -> np.ndarray:
        cluster = self._cluster
        stale = rows[(self._versions != cluster.versions)[rows]]
        if len(stale):
            self._values[stale] = ask(cluster.states_at(stale))
            self._versions[stale] = cluster.versions[stale]
        return self._values[rows]


class Ranking:
    def __init__(self, scheduler: offline.Scheduler, cluster: Cluster) -> None:
        self._scheduler, self._cluster = scheduler, cluster
        self._novas_filters = list(itertools.takewhile(_is_novas, scheduler.filters))
        self._other_filters = scheduler.filters[len(self._novas_filters) :]
        self._answers: Callable[..., _Answers] = functools.lru_cache(_KINDS_KEPT)(
            lambda *_: _Answers(cluster)
        )
        self._weighed = np.array([WeighedHost(state, 0.0) for state in cluster.states], object)
        # These go by a host's aggregates, which never change.
        self._multipliers = {
            weigher: np.array([weigher.weight_multiplier(state) for state in cluster.states], float)
            for weigher in scheduler.weighers
            if _is_novas(weigher) or type(weigher) is AllocatedShareWeigher
        }

    def filter(self, rows: np.ndarray, spec: Any) -> np.ndarray:
        def passes(states: list[Any]) -> list[bool]:
            passed = set(map(id, self._scheduler.filter(states, spec, only=self._novas_filters)))
            return [id(state) in passed for state in states]

        specs = frozenset(pair for pair in spec.flavor.extra_specs.items() if not pair[0].startswith(PREFIX))
        answers = _Answers(self._cluster) if spec.instance_group else self._answers(spec.flavor.name, specs)
        rows = rows[answers.of(rows, passes) > 0]
        if self._other_filters and len(rows):
            passed = self._scheduler.filter(self._cluster.states_at(rows), spec, only=self._other_filters)
            rows = np.array([self._cluster.rows[state.host] for state in passed], int)
        return rows

    def weigh(self, rows: np.ndarray, spec: Any) -> np.ndarray:
        """Each host's total."""
        totals, weighed = np.zeros(len(rows)), list[Any]()
        for weigher in self._scheduler.weighers if len(rows) > 1 else ():
            if weigher in self._multipliers:
                weights, multipliers = self._kept(weigher, rows, spec), self._multipliers[weigher][rows]
            else:
                states = self._cluster.states_at(rows)
                weighed = weighed or self._weighed[rows].tolist()  # one new list for them all
                for host, total in zip(weighed, totals.tolist(), strict=True):
                    host.weight = total
                weights = np.fromiter(weigher.weigh_objects(weighed, spec), float)
                multipliers = np.fromiter(map(weigher.weight_multiplier, states), float)
            least = weights.min() if weigher.minval is None else float(weigher.minval)
            most = weights.max() if weigher.maxval is None else float(weigher.maxval)
            if least != most:
                totals += multipliers * ((weights - least) / (most - least))
        return totals

    def _kept(self, weigher: Any, rows: np.ndarray, spec: Any) -> np.ndarray:
        def weights(states: list[Any]) -> list[float]:
            return weigher.weigh_objects([WeighedHost(state, 0.0) for state in states], spec)

        if isinstance(weigher, _BY_GROUP) and spec.instance_group:
            return _Answers(self._cluster).of(rows, weights)
        read: Hashable = None if _is_novas(weigher) else spec.flavor.vcpus
        return self._answers(weigher, read).of(rows, weights)
