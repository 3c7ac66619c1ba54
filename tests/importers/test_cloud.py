import math
import socket

import openstack
import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.cloud import Compute
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.importers.cloud import import_cloud
from weighbridge.scenario import RESOURCES, load

HOUR = 3600


@pytest.fixture
def connection(fake_cloud):
    return openstack.connect(cloud="fake")


def demand_at(scenario, vm, time_s):
    samples = scenario.demand[(scenario.demand.vm == vm) & (scenario.demand.time_s <= time_s)]
    return list(samples[[*RESOURCES, "disk_iops"]].iloc[-1])


@pytest.mark.parametrize(("exporter", "ram_mb"), [("kolla", 1024), ("debian", 2048)])
def test_each_exporters_queries_give_each_guests_load(fake_cloud, prometheus, tmp_path, exporter, ram_mb):
    options = ["--prometheus", prometheus[exporter], "--exporter", exporter, "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, ["import", "cloud", *options], catch_exceptions=False)
    scenario = load(tmp_path / "out")

    assert (scenario.duration_s, scenario.warnings) == (4 * HOUR, ())  # of the day asked for
    assert demand_at(scenario, "old", 0) == pytest.approx([1.5, ram_mb, 6, 6, 60])
    assert demand_at(scenario, "other-cell", 2 * HOUR) == pytest.approx([0.25, ram_mb, 6, 0, 60])
    assert [demand_at(scenario, "paused", hours * HOUR)[0] for hours in (0.5, 2, 3.5)] == [0.5, 0, 0.5]
    assert demand_at(scenario, "unseen", 4 * HOUR) == [0] * 5
    for note in (
        "Nova does not list, left out: 1",
        "no recorded load, which demand nothing: 1",
        "being off: 1",
    ):
        assert note in result.output
    assert "pässword" not in result.output + (tmp_path / "out/scenario.yml").read_text()


def test_hosts_and_vms_come_from_every_page(connection, prometheus):
    declared = Compute(vcpus=10, ram_mb=16384, cpu_cores=0.4, disk_iops=300, disk_mbyte_s=20, net_mbit_s=50)
    scenario = import_cloud(connection, prometheus["kolla"], {"cmp1": declared}, net_mbit_s=2500)

    first, second = scenario.hosts.to_dict("records")
    assert first == {
        "host": "cmp1",
        "zone": "east",
        "aggregates": ("fast", "hall"),
        "vcpus": 8,
        "cpu_allocation_ratio": 4,
        "cpu_cores": 0.4,
        "ram_mb": 16384,
        "ram_allocation_ratio": 1.5,
        "reserved_ram_mb": 512,
        "disk_gb": 90,
        "disk_allocation_ratio": 2,
        "disk_mbyte_s": 20,
        "disk_iops": 300,
        "net_mbit_s": 50,
    }
    assert [second[key] for key in ("zone", "cpu_cores", "disk_mbyte_s", "net_mbit_s")] == [
        "nova",
        10,
        400,
        2500,
    ]
    assert scenario.about.aggregates == {"fast": {"ssd": "true"}, "hall": {}}

    assert scenario.requests[["vm", "arrival_s", "lifetime_s", "disk_gb", "zone"]].to_numpy().tolist() == [
        ["old", 0, math.inf, 26, ""],
        ["paused", 0, math.inf, 26, ""],
        ["gone", HOUR, 2 * HOUR, 26, ""],
        ["other-cell", 2 * HOUR, math.inf, 6, "east"],
        ["unseen", 3.5 * HOUR, math.inf, 26, ""],
    ]
    old = scenario.requests.iloc[0]
    assert (old.profile, old.extra_specs, old.expect_cpu_cores) == ("=small", {"ssd": "true"}, 0.7)
    notes = "\n".join(scenario.about.notes)
    for note in (
        "disabled or down",
        "hw:cpu_policy",
        "loadaware:ram_mb",
        "assumed to be 400",
        "never having",
    ):
        assert note in notes


def test_only_vms_that_were_there_already_are_spread(connection, prometheus):
    requests = import_cloud(connection, prometheus["kolla"], spread=0.5).requests.set_index("vm")
    assert 0 < requests.arrival_s["old"] < 2 * HOUR
    assert (requests.arrival_s["gone"], requests.lifetime_s["gone"]) == (HOUR, 2 * HOUR)


def test_more_points_than_prometheus_allows_at_a_step_shorter_than_a_scrape(connection, prometheus):
    scenario = import_cloud(connection, prometheus["debian"], exporter="debian", since_s=12000, step_s=1)
    old = scenario.demand[scenario.demand.vm == "old"]
    assert list(old.time_s) == list(range(12000))
    assert set(old.cpu_cores) == {1.5}
    assert any("mean over 240 s" in note for note in scenario.about.notes)


@pytest.mark.parametrize(("scraped", "asked"), [("debian", "kolla"), ("kolla", "debian")])
def test_the_wrong_exporter_is_named(connection, prometheus, scraped, asked):
    with pytest.raises(WeighbridgeError, match=f"is --exporter {asked} right"):
        import_cloud(connection, prometheus[scraped], exporter=asked)


def test_a_refused_login_is_not_an_empty_history(connection, prometheus, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_PASSWORD", "mistyped")
    with pytest.raises(WeighbridgeError, match="login refused") as refusal:
        import_cloud(connection, prometheus["kolla"])
    assert "mistyped" not in str(refusal.value)


def test_a_login_in_the_address_is_refused_and_not_repeated(connection, fake_cloud):
    with pytest.raises(InputError, match="PROMETHEUS_PASSWORD") as refusal:
        import_cloud(connection, fake_cloud.url.replace("//", "//me:hush@"))
    assert "hush" not in str(refusal.value)


def test_an_address_that_is_not_prometheus(connection, fake_cloud, prometheus):
    with pytest.raises(WeighbridgeError, match=r"does not answer as Prometheus does \(HTTP 404\)"):
        import_cloud(connection, prometheus["kolla"] + "/elsewhere")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WeighbridgeError, match="does not answer: "):
            import_cloud(connection, f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_login_that_may_not_list_hosts(connection, fake_cloud, prometheus):
    del fake_cloud.records["hypervisors"]
    with pytest.raises(WeighbridgeError, match=r"administrator's login.*Policy does not allow"):
        import_cloud(connection, prometheus["kolla"])
