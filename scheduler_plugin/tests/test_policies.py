import subprocess
import sys

import nova.conf
import pytest
from nova import objects
from nova.scheduler import weights

from nova_loadaware import offline, policies

ALL = [name + suffix for name in policies.NAMES for suffix in ("", "+filter")]


@pytest.mark.parametrize("name", ["", "Minmax", "+filter", "minmax+filter+filter", "minmax+"])
def test_an_unknown_name_is_refused_with_the_known_ones(name):
    with pytest.raises(ValueError, match="nova-default, nova-ram, nova-subset3, nova-metrics"):
        policies.parse(name)


def test_checking_a_name_imports_neither_nova_nor_oslo():
    code = "import sys, nova_loadaware.policies as p; p.parse('minmax'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "nova_loadaware.policies" in modules
    assert not {"nova", "oslo_config"} & set(modules)


@pytest.mark.parametrize("name", ALL)
def test_every_policy_has_novas_filters_and_honours_aggregates(cloud, name):
    policy = policies.parse(name)
    stock = nova.conf.CONF.filter_scheduler.enabled_filters
    expected = [*stock, "AggregateInstanceExtraSpecsFilter"] + ["LoadFilter"] * name.endswith("+filter")
    assert policy.name == name
    assert policy.settings()["filter_scheduler"]["enabled_filters"] == expected
    fast = cloud.host("fast", aggregates=[objects.Aggregate(metadata={"ssd": "true"})])
    assert cloud.rank(name, [cloud.host("slow", size=2), fast], cloud.request({"ssd": "true"})) == ["fast"]


def test_minmax_keeps_every_stock_weigher(cloud):
    with offline.scheduler(policies.parse("minmax"), cloud.monitor()) as scheduler:
        assert set(weights.all_weighers()) < {type(weigher) for weigher in scheduler.weighers}


def test_nova_ram_sees_only_free_ram(cloud):
    hosts = [cloud.host("big", size=4, free_ram_mb=8000), cloud.host("small")]
    assert (cloud.rank("nova-default", hosts)[0], cloud.rank("nova-ram", hosts)[0]) == ("big", "small")


def test_nova_metrics_prefers_an_idle_cpu_and_survives_a_silent_host(cloud):
    def host(name, size, percent):
        return cloud.host(name, size, metrics=[objects.MonitorMetric(name="cpu.percent", value=percent)])

    hosts = [cloud.host("silent", size=8), host("busy", 4, 80), host("idle", 1, 10)]
    assert cloud.rank("nova-metrics", hosts) == ["idle", "busy", "silent"]


def test_a_policy_is_applied_only_inside_its_block(cloud):
    with offline.scheduler(policies.parse("nova-subset3"), cloud.monitor()):
        assert nova.conf.CONF.filter_scheduler.host_subset_size == 3
    assert nova.conf.CONF.filter_scheduler.host_subset_size == 1
