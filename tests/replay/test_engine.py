import dataclasses

import nova.conf
import pytest
from nova.scheduler.filters import all_filters

from nova_loadaware import policies
from nova_loadaware.scheduling import scoring
from weighbridge.errors import InputError
from weighbridge.replay.cluster import Cluster
from weighbridge.replay.engine import replay
from weighbridge.replay.ranking import Ranking
from weighbridge.scenario import RESOURCES, filters

EVERY_POLICY = [*policies.NAMES, "minmax+filter", "nova-default+filter"]
BIG = {"vcpus": 16, "ram_mb": 65536}


def hosts_of(*args, **kwargs):
    return [decision.host for decision in replay(*args, **kwargs)]


@pytest.fixture
def seen_by_weigher(monkeypatch):
    """Records (request, {host: a copy of its state's fields}) for each decision among several hosts."""
    seen, weigh = [], Ranking.weigh

    def spy(self, rows, spec):
        hosts = self._cluster.states_at(rows)
        if len(hosts) > 1:
            seen.append((spec, {h.host: vars(h) | {"instances": dict(h.instances)} for h in hosts}))
        return weigh(self, rows, spec)

    monkeypatch.setattr(Ranking, "weigh", spy)
    return seen


@pytest.mark.parametrize("policy", ["minmax", "minmax+filter", "nova-metrics"])
@pytest.mark.parametrize("grid", [{}, {"tick": 300, "every": 1}], ids=["off the grid", "on it"])
def test_demand_from_an_arrivals_instant_on_moves_no_placement_up_to_that_instant(
    random_scenario, policy, grid
):
    scenario = random_scenario(1, **grid)
    before, arrivals = hosts_of(scenario, policy), scenario.requests["arrival_s"]
    later_ones_moved = False
    for instant in arrivals.unique()[[1, 4, 8]]:
        demand = scenario.demand.copy()
        demand.loc[(demand["time_s"] >= instant) & (demand["vm"].cat.codes % 2 == 0), list(RESOURCES)] *= 9
        after = hosts_of(dataclasses.replace(scenario, demand=demand), policy)
        settled = (arrivals <= instant).sum()
        assert after[:settled] == before[:settled]
        later_ones_moved |= after != before
    assert later_ones_moved


@pytest.mark.parametrize("policy", EVERY_POLICY)
def test_no_host_is_ever_allocated_beyond_its_limits(random_scenario, policy):
    for seed in range(3):
        scenario = random_scenario(seed)
        decisions = replay(scenario, policy, seed=seed)
        assert not any(decision.warnings for decision in decisions)
        running = []
        for vm, decision in zip(scenario.requests.itertuples(), decisions, strict=True):
            running = [(v, host) for v, host in running if v.arrival_s + v.lifetime_s > vm.arrival_s]
            fitting = set()
            for host in scenario.hosts.itertuples():
                guests = [vm, *(v for v, name in running if name == host.host)]
                if (
                    vm.vcpus <= host.vcpus
                    and sum(v.vcpus for v in guests) <= host.vcpus * host.cpu_allocation_ratio
                    and sum(v.ram_mb for v in guests) <= host.ram_mb
                    and sum(v.disk_gb for v in guests) <= host.disk_gb
                ):
                    fitting.add(host.host)
            if decision.host is None:
                assert not fitting or policy.endswith("+filter")
            else:
                assert decision.host in set(decision.best) <= fitting
            running.append((vm, decision.host))


@pytest.mark.parametrize("policy", ["nova-subset3", "minmax"])
def test_the_same_seed_gives_the_same_result_whatever_ran_before(random_scenario, policy):
    scenario = random_scenario(5)
    first = hosts_of(scenario, policy, seed=3)
    replay(scenario, "nova-metrics+filter")
    assert hosts_of(dataclasses.replace(scenario, name="other"), policy, seed=3) == first
    assert nova.conf.CONF.service_down_time == 60


def test_the_seed_breaks_ties_and_only_ties(small):
    scenario = small({"a": BIG, "b": BIG, "c": BIG, "d": {}}, {"x": {}})
    decisions = [replay(scenario, "nova-default", seed=seed)[0] for seed in range(20)]
    assert {decision.host for decision in decisions} == {"a", "b", "c"}
    assert {frozenset(decision.best) for decision in decisions} == {frozenset("abc")}


def test_the_subset_is_the_three_best(small):
    scenario = small({name: {"ram_mb": 1024 * size} for size, name in enumerate("abcde", 1)}, {"x": {}})
    assert {hosts_of(scenario, "nova-subset3", seed=seed)[0] for seed in range(20)} == {"c", "d", "e"}


@pytest.mark.parametrize(
    ("host", "vm", "fits"),
    [
        ({}, {"vcpus": 8}, True),
        ({}, {"vcpus": 9}, False),
        ({"reserved_ram_mb": 384}, {"ram_mb": 16000}, True),
        ({"reserved_ram_mb": 385}, {"ram_mb": 16000}, False),
        ({"reserved_ram_mb": 8192, "ram_allocation_ratio": 1.5}, {"ram_mb": 12288}, True),
        ({"reserved_ram_mb": 8192, "ram_allocation_ratio": 1.5}, {"ram_mb": 12289}, False),
        ({"disk_allocation_ratio": 2}, {"disk_gb": 101}, False),
        ({"disk_gb": 0}, {"disk_gb": 0}, True),
    ],
)
def test_placements_rules(small, host, vm, fits):
    assert hosts_of(small({"a": host}, {"x": vm}), "nova-default") == ["a" if fits else None]


def test_an_instants_departures_come_first_and_then_the_files_order(small):
    whole = {"ram_mb": 16384}
    vms = {
        "old": {**whole, "arrival_s": 0.1, "lifetime_s": 0.2},
        "z": {**whole, "arrival_s": 0.3},
        "a": {**whole, "arrival_s": 0.3},
    }
    assert [(d.vm, d.host) for d in replay(small({"h": {}}, vms), "nova-ram")] == [
        ("old", "h"),
        ("z", "h"),
        ("a", None),
    ]


def test_zones_and_aggregates_restrict_hosts(small):
    hosts = {"big": BIG, "east": {"zone": "east"}, "ssd": {"aggregates": ("fast",), "vcpus": 2}}
    ssd = {"extra_specs": {"aggregate_instance_extra_specs:ssd": "true"}}
    vms = {"any": {}, "zoned": {"zone": "east"}, "picky": ssd, "both": {"zone": "east", **ssd}}
    scenario = small(hosts, vms, aggregates={"fast": {"ssd": "true"}})
    for policy in ("nova-ram", "minmax"):
        assert hosts_of(scenario, policy) == ["big", "east", "ssd", None]


def test_an_aggregates_multiplier_counts(small):
    hosts = {"big": {**BIG, "aggregates": ("last",)}, "other": {}}
    scenario = small(hosts, {"x": {}}, aggregates={"last": {"ram_weight_multiplier": "-1"}})
    assert hosts_of(scenario, "nova-ram") == ["other"]


def test_an_extra_spec_that_nova_cannot_compare_is_explained(small):
    vms = {"x": {"extra_specs": {"tier": ">= 4"}}}
    with pytest.raises(InputError, match=r"row 2: .*extra specs of 'x'.*fast"):
        small({"a": {"aggregates": ("g",)}}, vms, aggregates={"g": {"tier": "fast"}})
    with pytest.raises(InputError, match=r"fails on 'x'.*hypervisor_type.*\n.*QEMU"):
        replay(small({"a": {}}, {"x": {"extra_specs": {"hypervisor_type": ">= 4"}}}), "nova-default")


@pytest.mark.parametrize("policy", ["nova-default", "nova-metrics", "headroom+filter"])
def test_every_filter_of_novas_runs_or_is_named(small, policy):
    names = [each.__name__ for each in all_filters()] + ["CampusFilter"]
    names.remove("AggregateInstanceExtraSpecsFilter")
    vms = {f"v{n}": {"ram_mb": 64, "extra_specs": {"owner": "ops"}} for n in range(60)}
    scenario = small({"a": {"vcpus": 16}}, vms, filters=names)
    assert {decision.host for decision in replay(scenario, policy)} == {"a"}
    assert all(name in filters.runnable(names) or name in str(scenario.warnings) for name in names)
    assert [warning for warning in scenario.warnings if "Nova has none" in warning] == [
        "small: replay leaves out the filter CampusFilter, since Nova has none of that name"
    ]


@pytest.mark.parametrize("hints", [True, False])
def test_a_filter_that_goes_by_flavor_names_sees_the_profile(small, hints):
    scenario = small(
        {"a": {"aggregates": ("g",)}},
        {"x": {"profile": "m1.db"}, "y": {"profile": "m1.web"}},
        aggregates={"g": {"instance_type": "m1.db"}},
        filters=["AggregateTypeAffinityFilter"],
    )
    assert [decision.host for decision in replay(scenario, "nova-default", hints=hints)] == ["a", None]


def test_placement_tells_the_plugin_what_a_host_reserves(small):
    cluster = Cluster(small({"a": {"reserved_ram_mb": 4096}, "b": {}}, {"x": {}}), ["a", "b"])
    assert [cluster.allocations.reserved(state.uuid) for state in cluster.states] == [(0, 4096), (0, 0)]


def test_a_vm_builds_for_30_s_and_leaves_no_trace(small, seen_by_weigher):
    vms = {"x": {"zone": "z", "lifetime_s": 60}, "brief": {"zone": "z", "lifetime_s": 5}}
    vms |= {f"at{time}": {"arrival_s": time, "lifetime_s": 0.5} for time in (0, 29, 30, 60)}
    replay(small({"a": {"zone": "z", "reserved_ram_mb": 384}, "b": BIG}, vms), "nova-ram")
    fields = ("num_io_ops", "num_instances", "vcpus_used", "free_ram_mb", "free_disk_mb")
    assert [tuple(states["a"][field] for field in fields) for _, states in seen_by_weigher] == [
        (2, 2, 2, 14976, 98 * 1024),
        (1, 1, 1, 15488, 99 * 1024),
        (0, 1, 1, 15488, 99 * 1024),
        (0, 0, 0, 16000, 100 * 1024),
    ]
    [instance] = seen_by_weigher[1][1]["a"]["instances"].values()
    assert [field for field in instance.fields if field in instance] == ["uuid"]


@pytest.mark.parametrize("probe_s", [60, 119, 200])
def test_headroom_does_not_count_a_vm_that_came_and_went_between_requests(small, probe_s):
    vms = {"brief": {"arrival_s": 1, "lifetime_s": 40, "expect_cpu_cores": 7}}
    vms["probe"] = {"arrival_s": probe_s}
    assert set(replay(small({"a": {}, "b": {}}, vms), "headroom")[-1].best) == {"a", "b"}


def test_hints_reach_the_flavor_unless_hidden(small, seen_by_weigher):
    specs = {"loadaware:net_mbit_s": "9", "hw:kept": "1"}
    vms = {"database-1": {"profile": "database", "expect_cpu_cores": 0.5, "extra_specs": specs}}
    scenario = small({"a": {}, "b": {}}, vms)
    replay(scenario, "nova-ram")
    replay(scenario, "nova-ram", hints=False)
    (shown, _), (hidden, _) = seen_by_weigher
    assert shown.flavor.extra_specs == specs | {"loadaware:cpu_cores": "0.5"}
    assert "database" in shown.flavor.name
    assert hidden.flavor.extra_specs == {"hw:kept": "1"}
    assert "database" not in str(hidden.obj_to_primitive())


@pytest.fixture
def big_host_gets_busy(small):
    """From 100 s on, `big` is asked for `cores`. Probes arrive at the given times."""

    def make(*times, cores=15.9, **about):
        vms = {"hog": {"vcpus": 16}} | {f"p{n}": {"arrival_s": time} for n, time in enumerate(times)}
        hosts = {"big": {"vcpus": 16, "ram_mb": 655360, "disk_gb": 9000}, "other": {"ram_mb": 2048}}
        return small(hosts, vms, [("hog", 100, {"cpu_cores": cores})], **about)

    return make


@pytest.mark.parametrize("policy", ["minmax", "nova-metrics", "nova-ram+filter"])
@pytest.mark.parametrize(("interval", "first_sample"), [(300, 300), (60, 120), (3600, 3600)])
def test_load_shows_only_after_the_next_sample(big_host_gets_busy, policy, interval, first_sample):
    scenario = big_host_gets_busy(101, first_sample, first_sample + 0.5, sampling_interval_s=interval)
    assert hosts_of(scenario, policy) == ["big", "big", "big", "other"]


@pytest.mark.parametrize(("cores", "percent"), [(15.9, 99), (24, 100)])
def test_the_cpu_metric_is_a_whole_percentage_of_at_most_100(
    big_host_gets_busy, seen_by_weigher, cores, percent
):
    replay(big_host_gets_busy(400, 400, cores=cores), "nova-metrics")
    for _, states in seen_by_weigher:
        reported = {host: [(m.name, m.value) for m in state["metrics"]] for host, state in states.items()}
        assert reported == {"big": [("cpu.percent", percent)], "other": [("cpu.percent", 0)]}
    assert len(seen_by_weigher) == 2


@pytest.mark.parametrize("resource", [*RESOURCES, "disk_iops"])
def test_no_host_is_measured_above_its_capacity(small, resource):
    hosts = {"rack:1": {"zone": "1", "disk_iops": 50}, "RACK:2": {"zone": "2", "disk_iops": 50}}
    vms = {"x": {"zone": "1"}, "y": {"zone": "2"}, "probe": {"arrival_s": 400}}
    scenario = small(hosts, vms, [("x", 0, {resource: 1e5}), ("y", 0, {resource: 1e6})])
    probe = replay(scenario, "minmax")[-1]
    assert (set(probe.best), probe.warnings) == (set(hosts), ())
    assert hosts_of(scenario, "minmax+filter")[-1] is None


def test_options_reach_the_plugin(big_host_gets_busy):
    scenario = big_host_gets_busy(400)
    assert hosts_of(scenario, "minmax", options={"cpu_weight_multiplier": 0.0})[-1] == "big"
    with pytest.raises(InputError, match="cpu_wieght"):
        replay(scenario, "minmax", options={"cpu_wieght": 1})


def test_a_fault_in_the_plugin_is_not_hidden(big_host_gets_busy, monkeypatch):
    monkeypatch.setattr(scoring, "minmax_scores", lambda *_: 1 / 0)
    [warning] = replay(big_host_gets_busy(400), "minmax")[-1].warnings
    assert "ZeroDivisionError" in warning


def test_a_fractional_sampling_interval_is_refused(big_host_gets_busy):
    with pytest.raises(InputError, match=r"sampling_interval_s is 0\.5"):
        replay(big_host_gets_busy(sampling_interval_s=0.5), "minmax")
