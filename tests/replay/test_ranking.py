"""Replay keeps Nova's answers between requests. These tests hold that to Nova's own two handlers."""

import dataclasses

import numpy as np
import pytest

from nova_loadaware.policies import NAMES, Definition
from weighbridge.replay.engine import replay
from weighbridge.replay.ranking import Ranking
from weighbridge.scenario import About

GROUPS = {
    kind: {"policy": kind} for kind in ("affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity")
}
LIMITS = {
    "max_instances_per_host": "5",
    "max_io_ops_per_host": "2",
    "num_instances_weight_multiplier": "-0.7",
}
STRICT = Definition(
    "strict", filters=["NumInstancesFilter", "IoOpsFilter"], nova={"filter_scheduler": LIMITS}
)


def with_everything(scenario, seed):
    random, count = np.random.default_rng(seed), len(scenario.requests)
    specs = [{}, {}, {"ssd": "true"}, {"capabilities:free_ram_mb": ">= 6000"}]
    requests = scenario.requests.assign(
        server_group=random.choice(["", "", "", *GROUPS], count),
        extra_specs=[specs[each] for each in random.integers(len(specs), size=count)],
    )
    hosts = scenario.hosts.assign(aggregates=[("fast",), ("fast",), (), (), ("fast",)])
    about = About(
        sampling_interval_s=30,
        server_groups=GROUPS,
        aggregates={"fast": {"ssd": "true", "ram_weight_multiplier": "-3"}},
    )
    return dataclasses.replace(scenario, requests=requests, hosts=hosts, about=about)


@pytest.mark.parametrize("policy", [*NAMES, "minmax+filter", STRICT], ids=str)
def test_every_decision_is_that_of_novas_handlers(random_scenario, monkeypatch, policy):
    def filter_(self, rows, spec):
        passed = self._scheduler.filter(self._cluster.states_at(rows), spec)
        return np.array([self._cluster.rows[state.host] for state in passed], int)

    def weigh(self, rows, spec):
        states = self._cluster.states_at(rows)
        totals = {each.obj.host: each.weight for each in self._scheduler.weigh(states, spec)}
        return np.array([totals[state.host] for state in states], float)

    def decided():
        return [
            (each.host, each.best, each.weights, each.warnings)
            for seed in range(2)
            for each in replay(with_everything(random_scenario(seed), seed), policy, seed=seed)
        ]

    ours = decided()
    monkeypatch.setattr(Ranking, "filter", filter_)
    monkeypatch.setattr(Ranking, "weigh", weigh)
    assert ours == decided()
    assert len({host for host, *_ in ours}) > 4
