"""The headroom policy in Nova's handlers, on a fake source and a fake Placement."""

import math
import random
import uuid
from collections import Counter

import pytest
from nova import objects

HOUR = 3600
BUSY = {"loadaware:cpu_cores": "2"}


@pytest.mark.parametrize("hints", [BUSY, None], ids=["hints", "no hints"])
@pytest.mark.parametrize("one_request", [True, False], ids=["one request", "six requests"])
def test_a_burst_spreads_while_metrics_are_frozen(cloud, hosts, scheduler, hints, one_request):
    placed = Counter()
    spec = cloud.request(hints, vcpus=2)
    for _ in range(6):
        spec = spec if one_request else cloud.request(hints, vcpus=2)
        spec.instance_uuid = str(uuid.uuid4())
        best = scheduler.weigh(hosts, spec)[0].obj
        placed[best.host] += 1
        if one_request:  # only there does Nova move the host's allocation
            best.vcpus_used += 2
            best.free_ram_mb -= 512
    assert placed == {"a": 2, "b": 2, "c": 2}


def test_a_vm_counts_once_from_its_pick_until_samples_cover_it(cloud, hosts):
    monitor = cloud.monitor()
    with cloud.scheduler("headroom", monitor) as scheduler:

        def unseen_on_a():
            monitor.refresh()
            scheduler.reconcile()
            return cloud.explain(scheduler, hosts)["a"]["unseen"]["cpu"]

        scheduler.reconcile()
        spec = cloud.request(BUSY, vcpus=2)
        for _ in ("the choice", "alternates"):
            scheduler.weigh(hosts, spec)
        assert unseen_on_a() == pytest.approx(0.25)
        cloud.placement.claim(hosts[0], spec.instance_uuid)
        cloud.now += 20
        assert unseen_on_a() == pytest.approx(0.25)
        for seconds, expected in ((160, 0.125), (180, 0)):  # vm_warmup and rate_window make 360 s
            cloud.now += seconds
            for name in "abc":
                cloud.measure(name, age=0, cpu=0.35)
            monitor.refresh(until=math.ceil(cloud.now / 60) * 60)
            assert cloud.explain(scheduler, hosts)["a"]["unseen"]["cpu"] == pytest.approx(expected)
            scheduler.reconcile()


def test_a_small_empty_host_beats_a_large_one_that_is_half_full(cloud):
    cloud.measure("large", ram=0.5)
    cloud.measure("small", ram=0.01)
    hosts = [
        cloud.host("large", total_usable_ram_mb=2**21, free_ram_mb=2**20),
        cloud.host("small", total_usable_ram_mb=2**19, free_ram_mb=2**19),
    ]
    assert cloud.rank("nova-default", hosts)[0] == "large"
    assert cloud.rank("headroom", hosts)[0] == "small"


@pytest.mark.parametrize("measure", ["cpu", "ram", "disk_busy", "net_link"])
def test_a_host_that_is_saturated_in_any_resource_is_avoided(cloud, measure):
    cloud.measure("emptier", **{measure: 0.95})
    cloud.measure("fuller", cpu=0.3, ram=0.3, disk_busy=0.3, net_link=0.3)
    hosts = [cloud.host("emptier", size=4), cloud.host("fuller", vcpus_used=8, free_ram_mb=4096)]
    assert cloud.rank("headroom", hosts)[0] == "fuller"


@pytest.mark.parametrize("measure", ["disk_busy", "net_link"])
@pytest.mark.parametrize("cores", [{"faster": 0.24, "quiet": 0.2}, {"faster": 1, "quiet": 0.5}])
def test_a_vm_without_hints_does_not_take_a_saturated_host_for_its_faster_cpu(cloud, measure, cores):
    cloud.measure("faster", cpu=0.02, **{measure: 0.98})
    cloud.measure("quiet", cpu=0.02)
    hosts = [cloud.host(name) for name in cores]
    assert cloud.rank("headroom", hosts, monitor=cloud.monitor(cpu_cores=cores))[0] == "quiet"


def test_a_link_that_is_too_slow_for_a_vm_is_worse_than_one_that_just_fits(cloud):
    links = {"slow": 10, "fits": 15}
    for name in links:
        cloud.measure(name, net_mbit_s=0.0)
    hosts = [cloud.host("slow"), cloud.host("fits", vcpus_used=1, free_ram_mb=7680)]
    spec = cloud.request({"loadaware:net_mbit_s": "15"})
    assert cloud.rank("headroom", hosts, spec, cloud.monitor(net_mbit_s=links))[0] == "fits"


def test_noise_in_three_resources_does_not_outvote_saturation_in_one(cloud):
    cloud.measure("calm", cpu=0.10, ram=0.401, disk_busy=0.201, net_link=0.011)
    cloud.measure("saturated", cpu=0.95, ram=0.4, disk_busy=0.2, net_link=0.01)
    hosts = [cloud.host("calm"), cloud.host("saturated")]
    assert (cloud.rank("minmax", hosts)[0], cloud.rank("headroom", hosts)[0]) == ("saturated", "calm")


def test_a_nightly_peak_counts_by_day(cloud):
    for age in range(10, 24 * HOUR, 300):
        cloud.measure("nightly", age=age, cpu=0.98 if 8 * HOUR < age < 11 * HOUR else 0.1)
        cloud.measure("steady", age=age, cpu=0.3)
    hosts = [cloud.host("nightly"), cloud.host("steady")]
    assert cloud.rank("headroom", hosts)[0] == "steady"
    assert cloud.rank("headroom", hosts, monitor=cloud.monitor(history_window=HOUR))[0] == "nightly"


@pytest.mark.parametrize(
    ("hint", "expected"),
    [({"cpu_cores": "4"}, "io"), ({"disk_mbyte_s": "50"}, "cpu"), ({"disk_iops": "500"}, "cpu")],
)
def test_a_hint_sends_a_vm_where_its_resource_is_free(cloud, hint, expected):
    cloud.measure("cpu", cpu=0.6, disk_mbyte_s=10, disk_iops=100)
    cloud.measure("io", cpu=0.1, disk_mbyte_s=60, disk_iops=600)
    monitor = cloud.monitor(disk_mbyte_s={"*": 100}, disk_iops={"*": 1000})
    spec = cloud.request({f"loadaware:{key}": value for key, value in hint.items()}, vcpus=4)
    assert cloud.rank("headroom", [cloud.host("cpu"), cloud.host("io")], spec, monitor)[0] == expected


@pytest.mark.parametrize(("hint", "really", "expected"), [("0", 0.9, 0.9), ("4", 0.1, 0.336)])
def test_a_hint_raises_a_hosts_level_and_never_lowers_it(cloud, hosts, hint, really, expected):
    monitor = cloud.monitor()
    with cloud.scheduler("headroom", monitor) as scheduler:
        spec = cloud.request({"loadaware:cpu_cores": hint}, vcpus=8)
        best = scheduler.weigh(hosts, spec)[0].obj
        cloud.placement.claim(best, spec.instance_uuid)
        scheduler.reconcile()
        cloud.now += 2 * 24 * HOUR
        for host in hosts:
            cloud.measure(host.host, cpu=really if host is best else 0.05)
        monitor.refresh()
        scheduler.reconcile()
        assert cloud.explain(scheduler, hosts)[best.host]["level"]["cpu"] == pytest.approx(expected, abs=0.01)


def test_however_false_the_hints_measured_load_orders_the_hosts(cloud, hosts):
    monitor = cloud.monitor()
    with cloud.scheduler("headroom", monitor) as scheduler:
        for host in hosts[:1] * 9 + hosts[1:2] * 5 + hosts[2:] * 3:
            spec = cloud.request({"loadaware:cpu_cores": "8"}, vcpus=8)
            scheduler.weigh(hosts, spec)
            cloud.placement.claim(host, spec.instance_uuid)
        scheduler.reconcile()
        cloud.now += 2 * 24 * HOUR
        for name, cpu in zip("abc", (0.1, 0.5, 0.95), strict=True):
            cloud.measure(name, cpu=cpu)
        monitor.refresh()
        scheduler.reconcile()
        levels = {name: each["level"]["cpu"] for name, each in cloud.explain(scheduler, hosts).items()}
    assert list(levels) == ["a", "b", "c"]
    assert levels == pytest.approx({"a": 0.73, "b": 0.85, "c": 0.985}, abs=1e-3)


@pytest.mark.parametrize("third", ["absent", "nan"])
def test_an_unmeasured_host_neither_looks_idle_nor_moves_the_others(cloud, third):
    for name, load in {"low": 0.1, "high": 0.9, third: math.nan}.items():
        if name != "absent":
            cloud.measure(name, cpu=load, ram=load, disk_busy=load, net_link=load)
    hosts = [cloud.host(name) for name in ("high", "low", third)]
    with_it, without = dict(cloud.weigh("headroom", hosts)), dict(cloud.weigh("headroom", hosts[:2]))
    assert {name: with_it[name] for name in without} == pytest.approx(without)
    assert with_it[third] - with_it["high"] < (with_it["low"] - with_it["high"]) / 4


def test_overload_everywhere_refuses_nothing_unless_the_filter_is_on(cloud):
    cloud.measure("a", cpu=1.0, ram=0.99)
    cloud.measure("b", cpu=0.95)
    hosts = [cloud.host("a"), cloud.host("b")]
    assert (cloud.rank("headroom", hosts), cloud.rank("headroom+filter", hosts)) == (["b", "a"], [])


@pytest.mark.parametrize(("load", "expected"), [(0.4, "crowded"), (0.95, "sparse")])
def test_the_number_of_vms_that_would_suffer_counts_only_on_a_host_without_room(cloud, load, expected):
    cloud.measure("crowded", cpu=load)
    cloud.measure("sparse", cpu=1.0)
    hosts = [cloud.host("crowded", num_instances=30), cloud.host("sparse", num_instances=1)]
    assert cloud.rank("headroom", hosts, cloud.request(BUSY, vcpus=2))[0] == expected


def test_idle_vms_do_not_drive_a_hungry_one_to_a_smaller_host(cloud):
    cloud.measure("large", cpu=0.02)
    cloud.measure("small", cpu=0.0)
    hosts = [cloud.host("large", size=2, num_instances=10), cloud.host("small", num_instances=0)]
    assert cloud.rank("headroom", hosts, cloud.request({"loadaware:cpu_cores": "16"}, vcpus=16))[0] == "large"


@pytest.mark.parametrize(("load", "expected"), [(0.5, 0.1), (0.8, 0.1), (0.9, 0.15), (1.0, 0.2)])
def test_a_hint_counts_up_to_twice_on_a_saturated_link(cloud, load, expected):
    cloud.measure("a", net_mbit_s=1000 * load)
    cloud.measure("b", net_mbit_s=0)
    spec = cloud.request({"loadaware:net_mbit_s": "100"})
    with cloud.scheduler("headroom", cloud.monitor(net_mbit_s={"a": 1000, "b": 1000})) as scheduler:
        explained = cloud.explain(scheduler, [cloud.host("a"), cloud.host("b")], spec)
    assert explained["a"]["demand"]["net"] == pytest.approx(expected)


def test_two_hungry_vms_do_not_both_take_the_last_idle_host(cloud):
    cloud.measure("idle", cpu=0.05)
    cloud.measure("busy", cpu=1.0)
    hosts = [cloud.host(name, num_instances=1) for name in ("idle", "busy")]
    with cloud.scheduler("headroom") as scheduler:
        picks = []
        for _ in range(2):
            best = scheduler.weigh(hosts, cloud.request({"loadaware:cpu_cores": "7"}, vcpus=8))[0].obj
            best.num_instances += 1
            picks.append(best.host)
    assert picks == ["idle", "busy"]


def test_a_move_within_the_cell_outweighs_load(cloud):
    cloud.measure("idle")
    cloud.measure("busy", cpu=0.99)
    home = objects.CellMapping(uuid=str(uuid.UUID(int=1)))
    hosts = [cloud.host("idle", cell_uuid=str(uuid.UUID(int=2))), cloud.host("busy")]
    spec = cloud.request(requested_destination=objects.Destination(cell=home, allow_cross_cell_move=True))
    assert (cloud.rank("headroom", hosts)[0], cloud.rank("headroom", hosts, spec)[0]) == ("idle", "busy")


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_input_points_are_finite_and_more_load_never_helps(cloud, seed):
    rng = random.Random(seed)
    odd = [None, math.nan, math.inf, -3, 0, 1, 1e30]
    hosts = []
    for index in range(rng.randint(1, 6)):
        values = {key: rng.choice([*odd, rng.random()]) for key in ("cpu", "ram", "disk_busy", "net_link")}
        cloud.measure(f"h{index}", **values)
        hosts.append(cloud.host(f"h{index}", size=rng.choice([0, 1, 8]), vcpus_used=rng.randrange(99)))
    low = rng.random()
    cloud.measure("less", cpu=low)
    cloud.measure("more", cpu=rng.uniform(low, 1))
    hints = {f"loadaware:{key}": rng.choice(["0", "1", "1e300"]) for key in ("cpu_cores", "net_mbit_s")}
    spec = cloud.request(rng.choice([hints, None]))
    weights = dict(cloud.weigh("headroom", [*hosts, cloud.host("less"), cloud.host("more")], spec))
    assert all(-10 < weight < 1010 for weight in weights.values())
    assert weights["less"] >= weights["more"]
    assert not any("fault" in line for line in cloud.logged("WARNING"))


def test_with_use_hints_off_a_hinted_vm_is_weighed_like_any_other(cloud, hosts):
    unhinted, spec = cloud.weigh("headroom", hosts, cloud.request(vcpus=2)), cloud.request(BUSY, vcpus=2)
    assert cloud.weigh("headroom", hosts, spec) != unhinted
    assert cloud.weigh("headroom", hosts, spec, cloud.monitor(use_hints=False)) == unhinted


def test_reserved_memory_and_cpus_are_neither_capacity_nor_allocation(cloud):
    def points(ram, vcpus):
        hosts = []
        for name, used in zip("abc", (4096, 0, 1024), strict=True):
            cloud.measure(name)
            sizes = {"total_usable_ram_mb": 8192 + ram, "free_ram_mb": 8192 - used}
            hosts.append(cloud.host(name, vcpus_total=8 + vcpus, vcpus_used=used // 512 + vcpus, **sizes))
            cloud.placement.add(hosts[-1], (vcpus, ram))
        cloud.now += 15
        with cloud.scheduler("headroom", cloud.monitor(cpu_cores={"*": 8})) as scheduler:
            scheduler.reconcile()
            seen = cloud.explain(scheduler, hosts)
        return {name: each["points"]["HeadroomWeigher"] for name, each in seen.items()}

    assert points(ram=100_000, vcpus=4) == pytest.approx(points(ram=0, vcpus=0))


@pytest.mark.parametrize("seed", range(25))
def test_no_series_of_one_host_changes_the_points_of_the_others(cloud, seed):
    rng, measures = random.Random(seed), ("cpu", "ram", "disk_busy", "net_link")
    full = rng.choice([0.3, 1])  # some fleets have no room but on the host in question
    hosts = []
    for name in "abcdef":
        used = rng.randrange(1, 24)
        hosts.append(cloud.host(name, rng.choice([1, 2]), vcpus_used=used, num_instances=used))
        for age in range(10, 3000, 300):
            most = 0.3 if name == "a" else full
            cloud.measure(name, age, **{key: rng.uniform(0.9 * most, most) for key in measures})
    for host in hosts:
        cloud.placement.add(host)

    def others_points():
        with cloud.scheduler("headroom") as scheduler:
            seen = cloud.explain(scheduler, hosts, spec.obj_clone())
        return {name: each["points"]["HeadroomWeigher"] for name, each in seen.items() if name != "a"}

    with cloud.scheduler("headroom") as scheduler:
        for _ in range(8):
            spec = cloud.request(rng.choice([BUSY, None]), vcpus=2)
            cloud.placement.claim(scheduler.weigh(hosts, spec)[0].obj, spec.instance_uuid)
        scheduler.reconcile()
    spec = cloud.request(rng.choice([BUSY, None]), vcpus=2)
    clean, samples = others_points(), list(cloud.source.samples)
    for bad in (None, math.nan, math.inf, -1, 0, 1, 1.2, 108):
        wrong, since = {rng.choice(measures): bad}, cloud.now - rng.choice([60, 4000])
        cloud.source.samples = [
            s._replace(**wrong) if s.host == "a" and s.time > since else s for s in samples
        ]
        assert others_points() == clean
