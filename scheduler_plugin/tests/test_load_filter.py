import math

import pytest


@pytest.mark.parametrize(
    ("measure", "resource"), [("cpu", "cpu"), ("ram", "ram"), ("disk_busy", "disk"), ("net_link", "net")]
)
def test_a_host_over_a_limit_is_refused_and_the_log_says_why(cloud, measure, resource):
    cloud.measure("hot", **{measure: 0.61})
    cloud.measure("warm", **{measure: 0.6})
    monitor = cloud.monitor(**{f"{resource}_limit": 0.6})
    hosts = [cloud.host("hot"), cloud.host("warm")]
    assert cloud.rank("nova-default+filter", hosts, monitor=monitor) == ["warm"]
    [line] = cloud.logged("INFO")
    assert line.startswith("LoadFilter refused")
    assert line.endswith(f"hot ({resource} 0.610 is over {resource}_limit 0.6)")


def test_only_the_filter_refuses_when_every_host_is_overloaded(cloud):
    cloud.measure("a", cpu=1)
    assert cloud.rank("minmax", [cloud.host("a")]) == ["a"]
    assert cloud.rank("minmax+filter", [cloud.host("a")]) == []


def test_unmeasured_hosts_pass(cloud):
    cloud.measure("nan", cpu=math.nan)
    cloud.measure("stale", age=301, cpu=1)
    names = ["absent", "nan", "stale"]
    assert cloud.rank("nova-default+filter", [cloud.host(name) for name in names]) == names
    assert len(cloud.logged("WARNING")) == 1


def test_a_rebuild_may_stay_on_its_overloaded_host(cloud):
    cloud.measure("a", cpu=1)
    rebuild = cloud.request(scheduler_hints={"_nova_check_type": ["rebuild"]})
    assert cloud.rank("minmax+filter", [cloud.host("a")], rebuild) == ["a"]
