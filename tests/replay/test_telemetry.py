import pytest

from nova_loadaware.options import Settings
from nova_loadaware.samples import Sample, TelemetryError
from weighbridge.campaign.telemetry import Recording
from weighbridge.errors import InputError
from weighbridge.replay.cluster import Cluster
from weighbridge.replay.demand import Demand
from weighbridge.replay.engine import Observed, follow
from weighbridge.replay.telemetry import SimulatedHosts

START = 1_800_000_000


def test_simulated_hosts_serve_a_day_of_history_but_not_the_present(small):
    demand = [("x", 0, {"cpu_cores": 2}), ("x", 900, {"cpu_cores": 4})]
    scenario = small({"a": {}}, {"x": {"arrival_s": 300, "lifetime_s": 900}}, demand)
    cluster = Cluster(scenario, ["a"])
    source = SimulatedHosts(scenario, Demand(scenario), cluster)
    cluster.place(0, "a", 330, 1200)
    cluster.advance(86400)
    samples = source.fetch(-300, 86100, 300).samples
    assert [sample.time for sample in samples] == list(range(0, 86400, 300))
    assert [sample.cpu for sample in samples] == [0, 0.25, 0.25, 0.5] + [0] * 284
    with pytest.raises(TelemetryError, match="future"):
        source.fetch(86100, 86400, 300)


@pytest.fixture
def followed(small):
    """Two equal hosts: `a` is the idler at first, and `b` a minute later."""
    samples = [
        Sample(f"{host}:9100", START + time, cpu, 0.5, disk_busy=0, net_link=0)
        for host, time, cpu in [("a", 55, 0.1), ("b", 55, 0.9), ("a", 115, 0.9), ("b", 115, 0.1)]
    ]

    def run(policy, **observed):
        scenario = small({"a": {}, "b": {}}, {vm: {"arrival_s": 130 + n} for n, vm in enumerate(observed)})
        source = Recording("The recorded telemetry", samples)
        return follow(scenario, policy, observed, source=source, settings=Settings(), started_at=START)

    return run


def test_each_request_is_decided_on_the_snapshot_that_was_logged(followed):
    decisions = followed(
        "minmax",
        due=Observed(None),
        lagging=Observed(None, snapshot=START + 60),
        fresh=Observed(None, snapshot=START + 120),
        stale=Observed(None, snapshot=START + 120, now=START + 999),
    )
    assert [set(decision.best) for decision in decisions] == [{"b"}, {"a"}, {"b"}, {"a", "b"}]
    assert [bool(decision.warnings) for decision in decisions] == [False, False, False, True]
    assert decisions[0].weights["b"] - decisions[0].weights["a"] == 100


@pytest.mark.parametrize(("live", "other"), ["ab", "ba"])
def test_the_live_placement_is_followed_even_where_replay_disagrees(followed, live, other):
    decisions = followed("nova-default", x=Observed(live), y=Observed(live), z=Observed(other))
    assert [set(decision.best) for decision in decisions] == [{"a", "b"}, {other}, {other}]


def test_observed_host_fields_hold_for_one_decision(followed):
    less_disk = Observed(None, host_states={"a": {"free_disk_mb": 1024}})
    decisions = followed("nova-default", x=less_disk, y=Observed(None))
    assert [set(decision.best) for decision in decisions] == [{"b"}, {"a", "b"}]


@pytest.mark.parametrize(
    ("seen", "cause"),
    [
        (Observed("c"), "no host 'c'"),
        (Observed("a", host_states={"c": {}}), "no host 'c'"),
        (Observed("a", host_states={"a": {"free_disk": 1}}), "no field 'free_disk'"),
    ],
)
def test_a_wrong_observation_is_refused(followed, seen, cause):
    with pytest.raises(InputError, match=cause):
        followed("nova-default", x=seen)
