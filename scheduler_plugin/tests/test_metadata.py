"""What flavors and aggregates can switch and set."""

import pytest
from nova import objects

from nova_loadaware.options import Settings
from nova_loadaware.scheduling.metadata import Metadata

POLICIES = ["minmax", "headroom"]


def member(**metadata):
    return [objects.Aggregate(name="gold", metadata={f"loadaware:{k}": v for k, v in metadata.items()})]


@pytest.fixture
def hosts(cloud):
    cloud.measure("busy", cpu=0.95)
    cloud.measure("idle")
    return [cloud.host("busy", size=2), cloud.host("idle")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [*((off, "idle") for off in ("false", "False", "0", "", " no ")), ("True", "busy"), ("1", "busy")],
)
def test_a_switch_reads_as_it_is_meant(cloud, hosts, text, expected):
    assert cloud.rank("headroom+filter", hosts, cloud.request({"loadaware:ignore_load": text}))[0] == expected
    hosts[0].aggregates = member(shadow=text)
    assert cloud.rank("headroom+filter", hosts)[0] == expected
    assert cloud.logged("WARNING") == []


@pytest.mark.parametrize(
    ("key", "text", "cause"),
    [
        ("ignore_load", "maybe", "is neither on"),
        ("cpu_cores", "two", "is not a number from 0 up"),
        ("cpu_cores", "-1", "is not a number from 0 up"),
        ("ram_mb", "nan", "is not a number from 0 up"),
        ("cpu", "2", "is not one of cpu_cores, "),
    ],
)
def test_a_value_that_cannot_be_used_is_explained_and_left_out(cloud, hosts, key, text, cause):
    spec = cloud.request({f"loadaware:{key}": text})
    assert cloud.weigh("headroom", hosts, spec) == cloud.weigh("headroom", hosts)
    [warning] = cloud.logged("WARNING")
    assert f"loadaware:{key}={text!r} of flavor {cause}" in warning


@pytest.mark.parametrize(
    ("policy", "option", "usual"), [("minmax", "cpu", 100), ("headroom", "headroom", 1000)]
)
def test_the_lowest_multiplier_among_a_hosts_aggregates_counts(cloud, hosts, policy, option, usual):
    def points(*values):
        hosts[1].aggregates = [member(**{f"{option}_weight_multiplier": str(v)})[0] for v in values]
        return dict(cloud.weigh(policy, hosts))["idle"]

    assert points(usual / 2, usual * 3) == pytest.approx((points() + points(0)) / 2)
    assert points() > points(0) + 50


def test_an_aggregate_has_limits_of_its_own(cloud, hosts):
    hosts[0].aggregates, hosts[1].aggregates = member(cpu_limit="1"), member(cpu_limit="0.05")
    assert cloud.rank("nova-default+filter", hosts) == ["busy"]
    hosts[1].aggregates = member(cpu_limit="80")
    assert cloud.rank("nova-default+filter", hosts) == ["busy", "idle"]
    assert "of aggregate 'gold' is not a number from 0 to 1" in cloud.logged("WARNING")[0]


@pytest.mark.parametrize("policy", POLICIES)
def test_shadow_mode_changes_nothing_and_says_what_it_would_have(cloud, hosts, policy):
    shadowed = cloud.weigh(f"{policy}+filter", hosts, monitor=cloud.monitor(shadow=True))
    assert shadowed == cloud.weigh("nova-default", hosts)
    refusal, _, choice = cloud.logged("INFO")
    assert refusal.startswith("LoadFilter would have refused")
    assert choice.endswith("with load idle, without busy")


def test_in_shadow_mode_the_vm_is_counted_where_nova_puts_it(cloud, hosts):
    with cloud.scheduler("headroom", cloud.monitor(shadow=True)) as scheduler:
        scheduler.weigh(hosts, cloud.request())
        seen = cloud.explain(scheduler, hosts)
    assert seen["busy"]["unseen"]["cpu"] > seen["idle"]["unseen"]["cpu"] == 0


def test_a_flavor_with_no_specs_is_admitted_to_an_aggregate_that_has_some(cloud, hosts):
    hosts[1].aggregates = [objects.Aggregate(name="database", metadata={"workload": "database"})]
    assert cloud.rank("headroom", hosts)[0] == "idle"


@pytest.mark.parametrize(
    ("hint", "text", "counts"),
    [("cpu_cores", "85", 2), ("ram_mb", "524288", 512), ("net_mbit_s", "4e8", None)],
)
def test_a_hint_in_the_wrong_unit_is_named_and_bounded(cloud, hint, text, counts):
    metadata = Metadata(cloud.request({f"loadaware:{hint}": text}, vcpus=2).flavor, [])
    [complaint] = metadata.complaints
    assert (getattr(metadata.vm, hint), f"{hint}={text!r}" in complaint) == (counts, True)


def test_a_capacity_in_the_wrong_unit_is_refused():
    with pytest.raises(ValueError, match=r"net_mbit_s of cmp1 is 10,000,000,000.*check its unit"):
        Settings(net_mbit_s={"cmp1": 1e10})
