import math
import random
import uuid

import pytest
from nova import objects

from nova_loadaware import offline, policies, weighers

MEMBER = str(uuid.UUID(int=7))


def in_group(cloud, policy):
    group = objects.InstanceGroup(policy=policy, policies=[policy], members=[MEMBER], hosts=[])
    return cloud.request(instance_group=group)


def load_scores(cloud, hosts):
    stock = dict(cloud.weigh("nova-default", hosts))
    return {name: round(weight - stock[name], 6) for name, weight in cloud.weigh("minmax", hosts)}


@pytest.mark.parametrize("measure", ["cpu", "ram", "disk_busy", "net_link"])
def test_one_loaded_resource_outweighs_the_most_free_allocation(cloud, measure):
    cloud.measure("big", **{measure: 0.99})
    cloud.measure("small")
    hosts = [cloud.host("big", size=100), cloud.host("small", num_io_ops=3)]
    assert cloud.rank("nova-default", hosts) == ["big", "small"]
    assert cloud.rank("minmax", hosts) == ["small", "big"]
    assert cloud.logged("WARNING") == []


def test_scores_are_normalised_apart_and_summed(cloud):
    cloud.measure("a", cpu=0.1, ram=0.8, disk_busy=0.2, net_link=0.00)
    cloud.measure("b", cpu=0.3, ram=0.4, disk_busy=0.6, net_link=0.01)
    cloud.measure("c", cpu=0.9, ram=0.6, disk_busy=0.4, net_link=0.04)
    assert load_scores(cloud, [cloud.host(name) for name in "abc"]) == {"a": 300, "b": 250, "c": 100}


def test_the_published_method_amplifies_noise_unless_told_not_to(cloud):
    cloud.measure("calm", cpu=0.10, ram=0.401, disk_busy=0.201, net_link=0.011)
    cloud.measure("busy", cpu=0.95, ram=0.400, disk_busy=0.200, net_link=0.010)
    hosts = [cloud.host("calm"), cloud.host("busy")]
    assert cloud.rank("minmax", hosts)[0] == "busy"
    assert cloud.rank("minmax", hosts, monitor=cloud.monitor(min_load_range=0.2))[0] == "calm"
    assert cloud.rank("minmax", hosts, monitor=cloud.monitor(cpu_weight_multiplier=400))[0] == "calm"


def test_allocation_decides_between_equal_loads(cloud):
    cloud.measure("a")
    cloud.measure("b")
    assert cloud.rank("minmax", [cloud.host("a"), cloud.host("b", size=2)]) == ["b", "a"]


@pytest.mark.parametrize("group", [None, "soft-affinity", "soft-anti-affinity"])
@pytest.mark.parametrize("ours", ["minmax+filter", "headroom+filter"])
def test_without_telemetry_every_weight_is_nova_defaults(cloud, group, ours):
    rng = random.Random(0)
    hosts = [
        cloud.host(
            f"h{i}",
            size=rng.randint(1, 8),
            vcpus_used=rng.randrange(16),
            num_io_ops=rng.randrange(3),
            failed_builds=rng.choice([0, 0, 0, 1]),
            instances=rng.choice([{}, {MEMBER: None}]),
        )
        for i in range(40)
    ]
    spec = in_group(cloud, group) if group else cloud.request()
    assert cloud.weigh(ours, hosts, spec) == cloud.weigh("nova-default", hosts, spec)


@pytest.mark.parametrize(("policy", "member_on"), [("soft-anti-affinity", "idle"), ("soft-affinity", "busy")])
@pytest.mark.parametrize("ours", ["minmax", "headroom"])
def test_a_soft_server_group_outweighs_all_load(cloud, policy, member_on, ours):
    cloud.measure("idle")
    cloud.measure("busy", cpu=0.8, ram=0.8, disk_busy=0.8, net_link=0.8)
    hosts = {"idle": cloud.host("idle", size=4), "busy": cloud.host("busy")}
    hosts[member_on].instances = {MEMBER: None}
    assert cloud.rank(ours, hosts.values())[0] == "idle"
    assert cloud.rank(ours, hosts.values(), in_group(cloud, policy))[0] == "busy"


@pytest.mark.parametrize("ours", ["minmax", "headroom"])
def test_a_failed_build_outweighs_load_and_server_groups(cloud, ours):
    cloud.measure("idle")
    cloud.measure("busy", cpu=0.8, ram=0.8, disk_busy=0.8, net_link=0.8)
    hosts = [cloud.host("idle", failed_builds=1), cloud.host("busy", instances={MEMBER: None})]
    assert cloud.rank(ours, hosts, in_group(cloud, "soft-anti-affinity")) == ["busy", "idle"]


@pytest.mark.parametrize("third", ["absent", "nan"])
def test_an_unmeasured_host_neither_looks_idle_nor_squeezes_the_others(cloud, third):
    for name, load in {"low": 0.1, "high": 0.9, third: math.nan}.items():
        if name != "absent":
            cloud.measure(name, cpu=load, ram=load, disk_busy=load, net_link=load)
    hosts = [cloud.host(name) for name in (third, "high", "low")]
    assert load_scores(cloud, hosts) == {"low": 400, "high": 0, third: 0}
    [warning] = cloud.logged("WARNING")
    assert warning.startswith("Load ignored in part")
    assert warning.endswith(f"has no sample from the last 300 s for {third}")


@pytest.mark.parametrize("ours", ["minmax", "headroom"])
def test_the_other_resources_rank_when_one_query_is_empty(cloud, ours):
    cloud.measure("a", cpu=None, ram=0.9)
    cloud.measure("b", cpu=None, ram=0.2)
    assert cloud.rank(ours, [cloud.host("a", size=2), cloud.host("b")]) == ["b", "a"]
    [warning] = cloud.logged("WARNING")
    assert "no usable cpu sample from the last 300 s for a, b (check cpu_query)" in warning


@pytest.mark.parametrize("ours", ["minmax", "headroom"])
def test_a_stale_sample_loses_to_a_fresh_one_and_then_allocation_decides(cloud, ours):
    cloud.measure("a", age=600, cpu=0.05)
    cloud.measure("b", age=10, cpu=0.4)
    hosts, monitor = [cloud.host("a", size=2), cloud.host("b")], cloud.monitor()
    assert cloud.rank(ours, hosts, monitor=monitor) == ["b", "a"]
    cloud.now += 600  # with no refresh, as if the refresher hung
    assert cloud.rank(ours, hosts, monitor=monitor) == ["a", "b"]
    assert cloud.weigh(ours, hosts, monitor=monitor) == cloud.weigh("nova-default", hosts)
    assert cloud.logged("WARNING")[-1].endswith("Prometheus (fake) has not answered for over 300 s")


def test_a_request_reads_one_snapshot_and_never_the_source(cloud, monkeypatch):
    cloud.measure("a", cpu=0.2, ram=0.2)
    cloud.measure("b", cpu=0.4, ram=0.4)
    monitor = cloud.monitor()
    empty = cloud.monitor(max_sample_age=2, sample_interval=1).snapshot
    cloud.source.calls.clear()

    def refresh_after_the_first_weigher(self, host_state):
        monitor.snapshot = empty
        return 1

    monkeypatch.setattr(weighers.CpuLoadWeigher, "weight_multiplier", refresh_after_the_first_weigher)
    weights = dict(cloud.weigh("minmax", [cloud.host("a"), cloud.host("b")], monitor=monitor))
    assert weights["a"] - weights["b"] == pytest.approx(200)
    assert cloud.source.calls == []


def test_the_log_line_identifies_the_request_and_snapshot(cloud):
    cloud.measure("a", cpu=0.5)
    cloud.measure("b", net_link=None)
    spec = cloud.request()
    cloud.rank("minmax", [cloud.host("c"), cloud.host("a"), cloud.host("b")], spec)
    assert cloud.logged("INFO") == [
        f"Load weighed for instance {spec.instance_uuid}: snapshot=1800000000 now=1800000003.000 hosts=3 "
        "a[cpu=0.500 ram=0.100 disk=0.100 net=0.100 age=10] b[cpu=0.100 ram=0.100 disk=0.100 net=- age=10] "
        "c[cpu=- ram=- disk=- net=- age=-]"
    ]


def test_log_lines_do_not_grow_with_the_cloud(cloud):
    for i in range(200):
        cloud.measure(f"h{i}", cpu=0.99 if i % 2 else 0.1)
    cloud.rank("minmax+filter", [cloud.host(f"h{i}") for i in range(300)])
    lines = cloud.logged("INFO") + cloud.logged("WARNING")
    assert len(lines) == 3
    assert max(map(len, lines)) < 800


def test_a_multi_create_warns_once_and_logs_each_instance_once(cloud):
    hosts, spec = [cloud.host("a"), cloud.host("b")], cloud.request()
    with offline.scheduler(policies.parse("minmax+filter"), cloud.monitor()) as scheduler:
        for index in (0, 1, 2, 2):  # the last pass is for alternates
            spec.instance_uuid = str(uuid.UUID(int=index))
            scheduler.weigh(scheduler.filter(hosts, spec, index), spec)
        assert (len(cloud.logged("WARNING")), len(cloud.logged("INFO"))) == (1, 3)
        scheduler.weigh(hosts, cloud.request())
        assert len(cloud.logged("WARNING")) == 2


@pytest.mark.parametrize(
    ("ours", "broken"),
    [
        ("minmax", "scheduling.runtime.Survey"),
        ("minmax", "scheduling.scoring.minmax_scores"),
        ("minmax", "scheduling.request_log._candidate"),
        ("headroom", "scheduling.headroom.forecast"),
        ("headroom", "state.ledger.Turn.pick"),
    ],
)
def test_a_fault_in_the_plugin_leaves_nova_default(cloud, monkeypatch, ours, broken):
    cloud.measure("a", cpu=0.8)
    cloud.measure("b")
    hosts = [cloud.host("a", size=2), cloud.host("b")]
    monkeypatch.setattr(f"nova_loadaware.{broken}", lambda *args: 1 / 0)
    assert cloud.weigh(f"{ours}+filter", hosts) == cloud.weigh("nova-default", hosts)
    [warning] = cloud.logged("WARNING")
    assert warning.startswith("Load ignored")
    assert "ZeroDivisionError" in warning


def test_a_fault_in_the_source_leaves_nova_default(cloud):
    cloud.source.error = KeyError("surprise")
    assert cloud.rank("minmax", [cloud.host("a"), cloud.host("b", size=2)]) == ["b", "a"]
    [warning] = cloud.logged("WARNING")
    assert warning.endswith("could not be read: KeyError('surprise')")


@pytest.mark.parametrize("seed", range(10))
def test_an_impossible_value_does_not_stretch_minmaxs_scale(cloud, seed):
    rng, measures = random.Random(seed), ("cpu", "ram", "disk_busy", "net_link")
    hosts = [cloud.host(name) for name in "abcdef"]
    for host in hosts:
        cloud.measure(host.host, age=70, **{key: rng.random() for key in measures})
    clean = cloud.weigh("minmax", hosts)
    wrong = {rng.choice(measures): rng.choice([-1, 1.3, 108, math.inf])}
    cloud.source.samples.append(rng.choice(cloud.source.samples)._replace(time=cloud.now - 10, **wrong))
    assert cloud.weigh("minmax", hosts) == clean
