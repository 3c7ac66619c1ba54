import json
import math
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from nova_loadaware.policies import KIT_CLOUD, Own
from weighbridge import profiles
from weighbridge.cli import app
from weighbridge.cli.target import Target, connect, regions_of
from weighbridge.cloud import Compute
from weighbridge.errors import WeighbridgeError
from weighbridge.importers.cloud import ASSUMED_FILTERS, import_cloud
from weighbridge.importers.prometheus import Prometheus
from weighbridge.replay.engine import replay
from weighbridge.scenario import RESOURCES, each_in, load

HOUR = 3600


def demand_at(scenario, vm, time_s):
    samples = scenario.demand[(scenario.demand.vm == vm) & (scenario.demand.time_s <= time_s)]
    return list(samples[[*RESOURCES, "disk_iops"]].iloc[-1])


@pytest.mark.parametrize(("exporter", "ram_mb"), [("kolla", 1024), ("debian", 2048)])
def test_each_exporters_queries_give_each_guests_load(fake_cloud, prometheus, tmp_path, exporter, ram_mb):
    options = ["--prometheus", prometheus[exporter], "--exporter", exporter, "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, ["import", "cloud", *options], catch_exceptions=False)
    scenario = load(tmp_path / "out")

    assert (scenario.duration_s, scenario.warnings) == (4 * HOUR, ())  # of the day asked for
    assert demand_at(scenario, "old", 0) == pytest.approx([1.5, ram_mb, 6, 4, 60])  # 2 in, 4 out
    assert demand_at(scenario, "other-cell", 2 * HOUR) == pytest.approx([0.25, ram_mb, 6, 0, 60])
    assert [demand_at(scenario, "paused", hours * HOUR)[0] for hours in (0.5, 2, 3.5)] == [0.5, 0, 0.5]
    assert demand_at(scenario, "unseen", 4 * HOUR) == [0] * 5
    for note in (
        "Nova does not list, left out: 2",
        "no recorded load, which demand nothing: 1",
        "being off: 1",
    ):
        assert note in result.output
    assert "pässword" not in result.output + (tmp_path / "out/scenario.yml").read_text()


def test_hosts_and_vms_come_from_every_page(connection, prometheus):
    declared = Compute(vcpus=10, ram_mb=16384, cpu_cores=0.4, disk_iops=300, disk_mbyte_s=20, net_mbit_s=50)
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), {"cmp1": declared}, net_mbit_s=2500)

    first, second = scenario.hosts.to_dict("records")
    assert first == {
        "host": "cmp1",
        "zone": "east",
        "aggregates": ("fast", "hall"),
        "vcpus": 8,
        "cpu_allocation_ratio": 4,
        "cpu_cores": 0.4,
        "ram_mb": 15872,
        "ram_allocation_ratio": 1.5,
        "reserved_ram_mb": 0,
        "disk_gb": 90,
        "disk_allocation_ratio": 2,
        "disk_mbyte_s": 20,
        "disk_iops": 300,
        "net_mbit_s": 50,
    }
    assert [second[key] for key in ("zone", "cpu_cores", "disk_mbyte_s", "net_mbit_s")] == [
        "nova",
        8,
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
    requests = import_cloud(connection, Prometheus(prometheus["kolla"]), spread=0.5).requests.set_index("vm")
    assert 0 < requests.arrival_s["old"] < 2 * HOUR
    assert (requests.arrival_s["gone"], requests.lifetime_s["gone"]) == (HOUR, 2 * HOUR)


def test_more_points_than_prometheus_allows_at_a_step_shorter_than_a_scrape(connection, prometheus):
    scenario = import_cloud(
        connection, Prometheus(prometheus["debian"]), exporter="debian", since_s=12000, step_s=1
    )
    old = scenario.demand[scenario.demand.vm == "old"]
    assert list(old.time_s) == list(range(12000))
    assert set(old.cpu_cores) == {1.5}
    assert any("mean over 240 s" in note for note in scenario.about.notes)


@pytest.mark.parametrize(("scraped", "asked"), [("debian", "kolla"), ("kolla", "debian")])
def test_the_wrong_exporter_is_named(connection, prometheus, scraped, asked):
    with pytest.raises(WeighbridgeError, match=f"is --exporter {asked} right"):
        import_cloud(connection, Prometheus(prometheus[scraped]), exporter=asked)


def test_a_counter_that_misread_becomes_no_demand(connection, prometheus, add_vm):
    add_vm("glitchy")
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), net_mbit_s=1000)
    samples = scenario.demand[scenario.demand.vm == "glitchy"]
    assert len(samples) == 48
    assert samples[[*RESOURCES, "disk_iops"]].drop_duplicates().to_numpy().tolist() == [[0.5, 1024, 6, 4, 60]]
    assert any("net_mbit_s dropped for being impossible" in note for note in scenario.about.notes)
    assert scenario.warnings == ()


@pytest.mark.parametrize("exporter", ["kolla", "debian"])
def test_nor_a_hint_which_is_of_the_busier_direction(connection, fake_cloud, prometheus, add_vm, exporter):
    add_vm("glitchy")
    del fake_cloud.records["servers"][:-1]
    [profile], notes = profiles.learn(connection, Prometheus(prometheus[exporter]), exporter, 2 * HOUR, 300)
    assert [profile.hints[hint] for hint in ("cpu_cores", "disk_mbyte_s", "net_mbit_s")] == [0.5, 6, 4]
    assert any("cpu_cores dropped" in note for note in notes)


def test_an_outage_of_the_monitoring_switches_no_vm_off(connection, prometheus, now):
    class WithOutage(Prometheus):
        def ask(self, endpoint, **parameters):
            found = super().ask(endpoint, **parameters)
            for series in found:
                series["values"] = [each for each in series["values"] if not HOUR < now - each[0] < 2 * HOUR]
            return [series for series in found if series["values"]]

    scenario = import_cloud(connection, WithOutage(prometheus["kolla"]), since_s=4 * HOUR)
    assert [demand_at(scenario, vm, 2.5 * HOUR)[0] for vm in ("old", "paused")] == [1.5, 0]
    assert any(note.endswith("the last sample holds: 11.") for note in scenario.about.notes)


def test_a_guest_uses_no_more_than_its_size(connection, fake_cloud, prometheus):
    old = next(server for server in fake_cloud.records["servers"] if server["id"] == "old")
    old["flavor"] |= {"vcpus": 1, "ram": 512}
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), since_s=HOUR)
    assert demand_at(scenario, "old", 0)[:2] == [1, 512]


def test_pinned_vms_hold_ram_and_disk_but_no_shared_cpu(connection, fake_cloud, prometheus, add_vm):
    inventories = fake_cloud.records["inventories"]
    pinned = {"PCPU": {"total": 16, "reserved": 0, "allocation_ratio": 1.0}}
    inventories["node-cmp1"] |= pinned
    inventories["node-cmp3"] = {"MEMORY_MB": inventories["node-cmp3"]["MEMORY_MB"], **pinned}
    fake_cloud.records["hypervisors"][1]["status"] = "enabled"
    add_vm("by-policy", {"hw:cpu_policy": "dedicated"})
    add_vm("by-resource", {"resources:PCPU": "2"})
    add_vm("by-image", image={"id": "image", "properties": {"hw_cpu_policy": "dedicated"}})
    add_vm("by-host", host="cmp3")
    add_vm("booked-as-vcpu", {"hw:cpu_policy": "dedicated"}, host="cmp2")
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), since_s=HOUR)

    assert [vm for vm in scenario.requests.vm if vm.startswith("b")] == ["booked-as-vcpu"]
    assert scenario.hosts[["host", "vcpus", "cpu_cores", "ram_mb"]].to_numpy().tolist() == [
        ["cmp1", 8, 8, 15872 - 3 * 2048 / 1.5],
        ["cmp2", 8, 8, 15872],
    ]
    assert scenario.hosts.disk_gb[0] == 90 - 3 * 26 / 2
    assert any("running on pinned CPUs" in note and note.endswith(": 4.") for note in scenario.about.notes)


def unreachable():
    raise WeighbridgeError("no ssh")


@pytest.mark.parametrize(
    ("options", "running", "filters", "refused"),
    [
        ([], None, ASSUMED_FILTERS, 0),
        ([], Own, Own().enabled_filters, 0),
        ([], unreachable, ASSUMED_FILTERS, 0),
        ([], lambda: KIT_CLOUD, KIT_CLOUD.enabled_filters, 3),
        (
            ["--filters", "ComputeFilter, CampusFilter"],
            lambda: KIT_CLOUD,
            ["ComputeFilter", "CampusFilter"],
            0,
        ),
    ],
)
def test_replay_has_the_clouds_filters(
    connection, prometheus, add_vm, tmp_path, monkeypatch, options, running, filters, refused
):
    for key, value in {"group_policy": "none", "hide_hypervisor_id": "true", "owner": "ops"}.items():
        add_vm(key, {key: value}, host="cmp3")  # which is disabled, so a policy places them
    # A fake: the real one asks over ssh.
    driver = running and SimpleNamespace(
        own_scheduler=lambda region: running(), kind="existing", testbed=SimpleNamespace(on_lab=False)
    )
    target = Target(connection, Prometheus(prometheus["kolla"]), "kolla", driver=driver)
    monkeypatch.setattr("weighbridge.cli.importing.reach", lambda *_: target)
    arguments = ["import", "cloud", "--since", "1h", "--out", str(tmp_path / "out"), *options]
    CliRunner().invoke(app, arguments, catch_exceptions=False)

    scenario = load(tmp_path / "out")
    assert scenario.about.filters == list(filters)
    assert [decision.host for decision in replay(scenario, "nova-default")].count(None) == refused


def test_a_login_that_may_not_list_hosts(connection, fake_cloud, prometheus):
    del fake_cloud.records["hypervisors"]
    with pytest.raises(WeighbridgeError, match=r"administrator's login.*Policy does not allow"):
        import_cloud(connection, Prometheus(prometheus["kolla"]))


@pytest.mark.parametrize("exporter", ["kolla", "debian"])
@pytest.mark.parametrize(
    ("disks", "shared"), [("auto", [0, 1, 1]), ("local", [0, 0, 0]), ("shared", [2, 2, 2])]
)
def test_a_disk_on_shared_storage_loads_the_network(connection, prometheus, exporter, disks, shared):
    source = Prometheus(prometheus[exporter])
    scenario = import_cloud(connection, source, exporter=exporter, since_s=4 * HOUR, disks=disks)
    for (vm, hours), count in zip({"old": 2, "gone": 2, "paused": 0.5}.items(), shared, strict=True):
        # A disk reads 1 MB/s and writes 2, beside 4 Mbit/s that the guest sends itself.
        expected = [3 * (2 - count), 4 + 16 * count, 30 * (2 - count)]
        assert demand_at(scenario, vm, hours * HOUR)[2:] == pytest.approx(expected)


def test_real_hosts_server_groups_and_the_hosts_own_load_are_recorded(
    connection, fake_cloud, prometheus, add_vm
):
    add_vm("here", host="cmp2")
    add_vm("on-a-disabled-host", host="cmp3")
    group = {"policy": "anti-affinity", "rules": {"max_server_per_host": 2}}
    fake_cloud.records["server_groups"] = [
        group | {"id": f"g{n}", "members": ["here"] * (n == 150)} for n in range(151)
    ]
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), since_s=HOUR)

    requests = scenario.requests.set_index("vm")[["host", "server_group"]]
    assert requests.loc[["here", "on-a-disabled-host"]].to_numpy().tolist() == [["cmp2", "g150"], ["", ""]]
    assert {name: each.max_server_per_host for name, each in scenario.about.server_groups.items()} == {
        "g150": 2
    }
    assert scenario.measured["time_s"].tolist() == list(range(0, HOUR, 300))
    assert scenario.measured[["host", "cpu_cores"]].drop_duplicates().to_numpy().tolist() == [["cmp1", 2]]
    assert "Hosts whose own load Prometheus does not have: 1." in scenario.about.notes


def test_a_login_that_may_not_list_server_groups_still_imports(connection, fake_cloud, prometheus):
    del fake_cloud.records["server_groups"]
    scenario = import_cloud(connection, Prometheus(prometheus["kolla"]), since_s=HOUR)
    assert any("server groups" in note for note in scenario.about.notes)


def test_each_region_is_a_scenario_and_one_that_fails_is_named(connection, prometheus, tmp_path, monkeypatch):
    good, bad = (Target(connection, Prometheus(prometheus["kolla"]), each) for each in ("kolla", "debian"))
    monkeypatch.setattr("weighbridge.cli.importing.reach", lambda *_: good)
    monkeypatch.setattr("weighbridge.cli.importing.regions_of", lambda *_: {"a/1": good, "b": bad, "c": good})
    done = CliRunner().invoke(
        app, ["import", "cloud", "--since=1h", f"--out={tmp_path}/out"], catch_exceptions=False
    )
    assert each_in(f"{tmp_path}/out") == [f"{tmp_path}/out/a%2F1", f"{tmp_path}/out/c"]
    assert "The region b is left out" in done.stdout


def test_the_regions_are_those_of_the_catalog_whichever_clouds_yaml_names(fake_cloud, tmp_path):
    login = {"auth_url": f"{fake_cloud.url}/v3", "user_id": "a", "password": "b"}
    entry = {"auth_type": "v3password", "auth": login, "regions": ["west"]}
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"fake": entry}}))
    found = regions_of(Target(connect(None), None, "kolla"), None)
    assert {name: each.connection.endpoint_for("compute") for name, each in found.items()} == {
        name: f"{fake_cloud.url}/{name}" for name in ("east", "west")
    }
