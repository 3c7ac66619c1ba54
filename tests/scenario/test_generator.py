import re

import numpy as np
import pytest
import yaml
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.errors import InputError
from weighbridge.scenario import DEFAULT, RESOURCES, load, shipped

HOST = {"name": "h", "count": 2, "vcpus": 8, "ram_mb": 65536}
SMALL = {"format": 1, "duration_s": 7200, "hosts": [HOST], "vms": [{"type": "web", "count": 4}]}


@pytest.fixture
def recipe(tmp_path):
    def make(**changes):
        path = tmp_path / "recipe.yml"
        path.write_text(yaml.safe_dump(SMALL | changes, sort_keys=False))
        return path

    return make


def by_vm_and_time(scenario):
    return scenario.demand.astype({"vm": str}).set_index(["vm", "time_s"]).sort_index()


def test_the_seed_alone_decides(recipe, assert_same):
    assert_same(load(recipe(seed=3)), load(recipe(), seed=3))
    assert not load(recipe(), seed=4).demand.equals(load(recipe(), seed=3).demand)


@pytest.mark.parametrize(
    ("order", "types"), [("listed", "wwwwdd"), ("interleaved", "wdwwdw")], ids=["listed", "interleaved"]
)
def test_order_rate_and_bursts(recipe, order, types):
    vms = [{"type": "web", "count": 4}, {"type": "database", "count": 2}]
    arrivals = {"order": order, "per_hour": 6, "spacing": "even", "burst": 2}
    requests = load(recipe(vms=vms, arrivals=arrivals)).requests
    assert "".join(requests.profile.str[0]) == types
    assert list(requests.arrival_s) == [0, 0, 1200, 1200, 2400, 2400]


def test_own_types_zones_and_aggregates(recipe):
    scenario = load(
        recipe(
            hosts=[HOST | {"zone": "east", "aggregates": ["ssd"], "cpu_cores": 0.5}],
            aggregates={"ssd": {"ssd": True}},
            types={"007": {"vcpus": 1, "ram_mb": 9, "demand": {"cpu_cores": 0.25}, "spread": 0, "noise": 0}},
            vms=[{"type": "007", "count": 1, "zone": "east", "extra_specs": {"ssd": True}}],
        )
    )
    assert list(scenario.hosts.host) == ["h-1", "h-2"]
    assert list(scenario.hosts.loc[1, ["zone", "aggregates", "cpu_cores"]]) == ["east", ("ssd",), 0.5]
    request = scenario.requests.iloc[0]
    assert (request.vm, request.zone, request.expect_cpu_cores) == ("007-001", "east", 0.25)
    assert request.extra_specs == scenario.about.aggregates["ssd"] == {"ssd": "true"}
    assert set(scenario.demand.cpu_cores) == {0.25}
    assert load(recipe(hints=False)).requests.expect_cpu_cores.isna().all()


def test_demand_and_lifetimes_have_the_stated_means(recipe):
    vms = [{"type": "disk-heavy", "count": 2000, "mean_lifetime_s": 3600}]
    scenario = load(recipe(duration_s=43200, vms=vms))
    assert list(scenario.demand[list(RESOURCES)].mean()) == pytest.approx([0.4, 2048, 70, 10], rel=0.05)
    assert scenario.requests.lifetime_s.mean() == pytest.approx(3600, rel=0.08)
    first = scenario.demand.groupby("vm", observed=True).time_s.min().to_numpy()
    assert (first == scenario.requests.arrival_s // 300 * 300).all()


def test_more_vms_leave_the_others_as_they_were(recipe):
    at_once = {"per_hour": 1e9}
    few = by_vm_and_time(load(recipe(arrivals=at_once)))
    more = [{"type": "database", "count": 2}, {"type": "web", "count": 9}]
    assert_frame_equal(by_vm_and_time(load(recipe(arrivals=at_once, vms=more))).loc[few.index], few)


def test_the_order_study_has_the_same_vms_with_the_same_demand():
    scenarios = [load(f"order-{order}") for order in ("grouped", "interleaved", "shuffled")]
    assert len({tuple(scenario.requests.vm) for scenario in scenarios}) == 3
    first = by_vm_and_time(scenarios[0])
    for scenario in scenarios[1:]:
        assert_frame_equal(scenario.hosts, scenarios[0].hosts)
        other = by_vm_and_time(scenario)
        both = first.index.intersection(other.index)
        assert set(both.get_level_values("vm")) == set(scenario.requests.vm)
        assert_frame_equal(other.loc[both], first.loc[both])


@pytest.mark.parametrize("name", shipped())
def test_shipped_scenarios_fit_their_hosts(name):
    scenario = load(name)
    assert (scenario.name, scenario.warnings) == (name, ())
    assert scenario.requests.ram_mb.sum() < scenario.hosts.ram_mb.sum()
    assert (
        scenario.demand.cpu_cores <= np.array(scenario.requests.vcpus)[scenario.demand.vm.cat.codes]
    ).all()


def test_a_results_folder_does_not_hide_a_shipped_name(tmp_path, monkeypatch, assert_same):
    (tmp_path / "default").mkdir()
    monkeypatch.chdir(tmp_path)
    assert_same(load("default"), load(DEFAULT))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2, "novelty": 1}, "this is format '2'"),
        ({"hosts": [HOST | {"ram": 1}]}, "line 8: hosts.0.ram: unknown key"),
        (
            {"hosts": [HOST | {"vcpus": -1}]},
            "line 6: hosts.0.vcpus: Input should be greater than 0, not '-1'",
        ),
        ({"hosts": [HOST | {"net_mbit_s": "nan"}]}, "hosts.0.net_mbit_s: Input should be a finite number"),
        ({"hosts": [HOST, dict(HOST)]}, "duplicate host class 'h'"),
        ({"vms": [{"type": "wbe", "count": 1}]}, "vms.0.type: unknown type 'wbe'; there are database, web"),
        ({"vms": [{"type": "web", "count": 1, "zone": "z"}]}, "no host is in zone 'z'"),
        ({"arrivals": {"per_hour": 1}}, "4 VMs take 14400 s to arrive, but duration_s is 7200"),
        ({"sampling_interval_s": 0.0001}, "choose a longer one"),
        ({"types": {"t": {"vcpus": 1, "ram_mb": 1, "demand": {"cpu_cores": 50}}}}, "demand is above"),
    ],
)
def test_faults(recipe, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(recipe(**changes))


def test_the_command_writes_what_load_generates(recipe, tmp_path, assert_same):
    result = CliRunner().invoke(app, ["generate", str(recipe()), "--out", str(tmp_path / "o"), "--seed", "5"])
    assert "2 hosts, 4 VMs" in result.output
    assert_same(load(tmp_path / "o"), load(recipe(), seed=5))
