import random

import pytest

from nova_loadaware.monitor import Monitor
from nova_loadaware.samples import SlowAnswerError, TelemetryError
from nova_loadaware.scheduling.survey import Survey


def test_each_step_is_fetched_once(cloud):
    monitor = cloud.monitor()
    for _ in range(8):
        cloud.now += 15
        monitor.refresh()
    start = 1_800_000_000
    assert cloud.source.calls == [(start - 300, start), (start, start + 60), (start + 60, start + 120)]


def test_a_snapshot_never_changes(cloud):
    cloud.measure("a", cpu=0.2)
    monitor = cloud.monitor()
    first = monitor.snapshot
    cloud.now += 60
    cloud.measure("a", cpu=0.7)
    monitor.refresh()
    assert (first.hosts["a"].loads[0], monitor.snapshot.hosts["a"].loads[0]) == (0.2, 0.7)
    with pytest.raises(TypeError):
        first.hosts["b"] = first.hosts["a"]


def test_a_sample_of_this_very_instant_is_not_seen(cloud):
    cloud.now = 600
    cloud.measure("a", age=60, cpu=0.2)
    cloud.measure("a", age=0, cpu=0.7)
    assert cloud.monitor(sample_delay=0).snapshot.hosts["a"].loads[0] == 0.2


def test_a_snapshot_can_be_rebuilt_from_its_time_whatever_came_before(cloud):
    rng = random.Random(0)
    live = cloud.monitor()
    for _ in range(200):
        cloud.now += rng.choice([20, 60, 130, 700])
        cloud.measure(rng.choice("abc"), age=1, cpu=rng.choice([None, rng.random()]), ram=rng.random())
        cloud.source.error = rng.choice([None, None, TelemetryError("is down")])
        live.refresh()
        cloud.source.error = None
        rebuilt = Monitor(cloud.source, live.settings)
        rebuilt.refresh(until=live.snapshot.time)
        assert rebuilt.snapshot.hosts == live.snapshot.hosts


def test_an_outage_keeps_the_samples_and_recovery_clears_its_cause(cloud):
    cloud.measure("a")
    monitor = cloud.monitor()
    cloud.now += 60
    cloud.source.error = TelemetryError("is down")
    monitor.refresh()
    assert (list(monitor.snapshot.hosts), monitor.snapshot.problem) == (["a"], "is down")
    cloud.source.error = None
    monitor.refresh()
    assert monitor.snapshot.problem is None


def test_a_clock_set_back_leaves_no_sample_from_the_future(cloud):
    cloud.measure("a")
    monitor = cloud.monitor()
    cloud.now -= 120
    monitor.refresh()
    assert not monitor.snapshot.hosts


def test_capacities_are_declared_by_host_name_whatever_the_label(cloud):
    cloud.measure("192.0.2.11:9100", nodename="cmp1.lab.example", disk_iops=50, net_mbit_s=30)
    monitor = cloud.monitor(disk_iops={"cmp1": 100, "absent": 1}, net_mbit_s={"cmp1": 40})
    assert monitor.snapshot.hosts["192.0.2.11:9100"].loads == (0.1, 0.1, 0.5, 0.75)


def test_a_clock_set_back_during_an_outage_does_not_keep_old_samples_fresh(cloud):
    cloud.measure("a")
    monitor = cloud.monitor()
    cloud.source.error = TelemetryError("is down")
    cloud.now -= 3600
    monitor.refresh()
    assert not Survey(monitor, [cloud.host("a")]).any_measured


def test_after_an_answer_that_was_too_slow_only_the_latest_step_is_asked_for(cloud):
    cloud.source.error = SlowAnswerError("did not answer within 10 s")
    monitor = cloud.monitor()
    monitor.refresh()
    assert [until - after for after, until in cloud.source.calls] == [300, 60]
