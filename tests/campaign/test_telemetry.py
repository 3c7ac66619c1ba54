import pytest

from weighbridge.campaign.telemetry import Telemetry


def test_load_is_a_share_of_each_hosts_declared_capacity(apis, cloud):
    apis.value = lambda host, measure, time: {"disk_iops": 80, "cpu": 0.5, "ram": 0.3}.get(measure, 0.1)
    reading = Telemetry(cloud).current()
    assert reading.gaps is None
    assert reading.load == {
        "compute1": {"cpu": 0.5, "ram": 0.3, "disk": 0.8, "net": 0.1},
        "compute2": {"cpu": 0.5, "ram": 0.3, "disk": 0.4, "net": 0.1},
    }


def test_a_silent_host_is_unknown_and_not_idle(apis, cloud):
    apis.value = lambda host, measure, time: None if host == "compute2" else 0.1
    reading = Telemetry(cloud).current()
    assert set(reading.load["compute2"].values()) == {None}
    assert "compute2" in reading.gaps


def test_history_has_a_gap_once_the_last_sample_is_too_old(apis, cloud):
    apis.value = lambda host, measure, time: None if 103 <= time <= 107 else time / 1000
    samples = Telemetry(cloud).history(101, 110)
    cpu = [sample.load for sample in samples if (sample.host, sample.resource) == ("compute1", "cpu")]
    assert cpu == pytest.approx([0.1, 0.101, 0.102, 0.102, 0.102, None, None, None, 0.108, 0.109])


def test_a_long_history_is_the_same_when_it_is_fetched_in_parts(apis, cloud, monkeypatch):
    apis.value = lambda host, measure, time: time % 10 / 10
    whole = Telemetry(cloud).history(1000, 1030)
    monkeypatch.setattr("weighbridge.campaign.telemetry._STEPS_IN_AN_ANSWER", 7)
    assert Telemetry(cloud).history(1000, 1030) == whole != []
