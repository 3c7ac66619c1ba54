"""Scenarios that say where VMs really ran, in which server groups, and what the hosts showed."""

import dataclasses

import pandas as pd
import pytest

from nova_loadaware.policies import NAMES
from weighbridge.errors import InputError
from weighbridge.replay.demand import Demand
from weighbridge.replay.engine import replay
from weighbridge.replay.figures import agreement, measure
from weighbridge.scenario import build, load, write

HOSTS = {"a": {}, "b": {"ram_mb": 65536, "disk_gb": 900}}


def hosts_of(*arguments):
    return [decision.host for decision in replay(*arguments)]


@pytest.mark.parametrize("policy", NAMES)
def test_a_vm_that_was_there_starts_on_its_host_before_any_is_placed(small, policy):
    vms = {
        "new": {"ram_mb": 9000},
        "old": {"host": "b", "ram_mb": 60000},
        "later": {"host": "b", "arrival_s": 9, "ram_mb": 7000},
    }
    assert hosts_of(small(HOSTS, vms), policy) == ["a", "b", "a"]


def test_as_run_follows_the_record_even_past_todays_limits_and_says_where_it_cannot(small):
    vms = {name: {"host": "a", "arrival_s": 5, "ram_mb": 16000} for name in "xy"} | {"z": {"arrival_s": 6}}
    decisions = replay(small(HOSTS, vms), "as-run")
    assert [(each.host, len(each.warnings)) for each in decisions] == [("a", 0), ("a", 0), ("b", 1)]
    with pytest.raises(InputError, match="as-run needs the column host"):
        replay(small(HOSTS, {"x": {}}), "as-run")


def test_a_host_that_had_vms_is_not_taken_to_have_been_idle(small):
    vms = {"old": {"host": "b", "vcpus": 8}, "new": {"arrival_s": 400}}
    first, _ = replay(small({"a": {}, "b": {}}, vms | {"at once": {}}), "minmax")[1:]
    assert "no sample" in first.warnings[0]


@pytest.mark.parametrize(
    ("group", "hosts"),
    [
        ({"policy": "affinity"}, ["a", "a", "a"]),
        ({"policy": "anti-affinity"}, ["a", "b", None]),
        ({"policy": "anti-affinity", "max_server_per_host": 2}, ["a", "b", "b"]),
    ],
)
def test_server_groups_bind(small, group, hosts):
    vms = {name: {"server_group": "g", "host": "a" * (name == "x")} for name in "xyz"}
    assert hosts_of(small(HOSTS, vms, server_groups={"g": group}), "nova-default") == hosts


@pytest.mark.parametrize("column", ["host", "server_group"])
def test_an_unknown_host_or_group_is_named(small, column):
    with pytest.raises(InputError, match=f"row 2: unknown {column} 'c'"):
        small(HOSTS, {"x": {column: "c"}})


def test_the_agreement_is_of_served_load_over_each_sample(small, tmp_path):
    demand = [("x", 0, {"cpu_cores": 2}), ("x", 150, {"cpu_cores": 6}), ("x", 300, {"cpu_cores": 12})]
    plain = small(HOSTS, {"x": {"host": "a", "vcpus": 8}}, demand, duration_s=600)
    measured = pd.DataFrame({"host": ["a", "a", "b"], "time_s": [0, 300, 0], "cpu_cores": [4.8, 8, None]})
    write(build("m", plain.hosts, plain.requests, plain.demand, plain.about, measured), tmp_path / "m")
    scenario = load(tmp_path / "m")
    found = agreement(scenario, replay(scenario, "as-run"), Demand(scenario))
    expected = {"samples": 2, "measured_pct": 80, "bias": -5, "mean_error": 5, "error_95": 9.5}
    assert {name: each.model_dump() for name, each in found.items()} == {"cpu": pytest.approx(expected)}


def test_two_parts_of_a_history_add_up_to_the_whole(random_scenario):
    scenario = random_scenario(3)
    decisions, middle = replay(scenario, "nova-default"), scenario.duration_s / 2
    whole, second = (measure(scenario, decisions, 0.5, since=since)[0] for since in (0, middle))
    first = measure(dataclasses.replace(scenario, duration_s=middle), decisions, 0.5)[0]
    parts = first.overloaded_host_time_pct, second.overloaded_host_time_pct
    assert min(parts) > 0
    assert sum(parts) / 2 == pytest.approx(whole.overloaded_host_time_pct)
