"""Campaigns where guests are behind a way in, and the cloud has other users."""

import base64
import json
import time

import pytest

from weighbridge.campaign import readiness
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.workloads.guest import Guest

GENERATORS = {"gen1": ("ssh", "-l", "me", "gen1.example"), "gen2": ("ssh", "gen2.example")}


@pytest.fixture
def more():
    return {}


@pytest.fixture
def cloud(cloud, more, tmp_path):
    login = tmp_path / "login.json"
    login.write_text(json.dumps({"prometheus_username": "admin", "prometheus_password": "hunter2"}))
    undeclared = dict.fromkeys(("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s"))
    computes = {
        name: compute.model_copy(
            update=undeclared
            | {"address": f"10.0.0.{name[-1]}", "aggregates": ("fast-io",) * (name == "compute1")}
        )
        for name, compute in cloud.computes.items()
    }
    return cloud.model_copy(update={"prometheus_login": login, "computes": computes} | more)


def test_the_login_reaches_prometheus_and_not_the_results(run, apis, out):
    assert not run().failed
    assert apis.logins == {"Basic " + base64.b64encode(b"admin:hunter2").decode()}
    assert not [path for path in out.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize("more", [{"flavor_prefix": "weighbridge-x.", "security_group": "weighbridge-x"}])
def test_the_kits_private_flavor_comes_before_the_clouds_own(run, apis):
    apis.flavors["f2"] = apis.flavors["f1"] | {"id": "f2", "name": "weighbridge-x.small"}
    run()
    assert {request["server"]["flavorRef"] for request in apis.requests} == {"f2"}
    assert apis.requests[0]["server"]["security_groups"] == [{"name": "weighbridge-x"}]


@pytest.mark.parametrize("more", [{"floating_network": "lab"}])
def test_a_guest_is_reached_at_its_floating_ip_and_binds_its_own(run, apis, fake_ssh, tmp_path):
    apis.floating["theirs"] = {"id": "theirs", "description": "someone else's"}
    done = run(server={"setup": f"echo $ADDRESS >{tmp_path}/inside", "prepare": f"touch {tmp_path}/$ADDRESS"})
    assert not done.failed
    assert (tmp_path / "inside").read_text() == "127.0.0.1\n"
    assert (tmp_path / "127.0.0.2").exists()
    assert "127.0.0.1" not in fake_ssh.with_suffix(".arguments").read_text()
    assert list(apis.floating) == ["theirs"]


def test_a_jump_hosts_options_stay_text(tmp_path):
    guest = Guest("10.0.0.5", "root", tmp_path, jump=["ssh", "-i", "/my keys/100%", "gate"])
    assert "-oProxyCommand=ssh -i '/my keys/100%%' -W %h:%p gate" in guest.command("true").arguments


@pytest.mark.parametrize("more", [{"generators": GENERATORS}])
def test_a_generator_gets_the_workloads_file_and_secret_and_returns_its_output(run, fake_ssh, out, tmp_path):
    (tmp_path / "workloads").mkdir()
    sample = __file__.replace("test_real_clouds.py", "samples/locust.csv")
    script = f'[ -n "$SECRET" ] && cp "{sample}" "$1_stats.csv" && echo "$0" >{tmp_path}/ran-as\n'
    (tmp_path / "workloads" / "load it.sh").write_text(script)
    load = {"outside": 'sh "$HERE/load it.sh" $OUTPUT', "environment": {"SECRET": "$PASSWORD"}}
    [trial] = run(server={"inside": None, "parser": "locust", **load}).trials

    assert trial.error is None
    assert trial.measurements["../db"].throughput > 0
    assert trial.machine is None
    assert "-l me gen1.example exec sh -e" in fake_ssh.with_suffix(".arguments").read_text()
    copy = tmp_path.joinpath("ran-as").read_text().strip()
    assert copy.startswith("/tmp/weighbridge-")
    assert not tmp_path.joinpath(copy).exists()


@pytest.mark.parametrize("more", [{"generators": GENERATORS}])
def test_a_program_that_the_generators_lack_is_named(run, apis):
    with pytest.raises(InputError, match="needs no-such-tool, which is not installed on gen1, gen2"):
        run(server={"inside": None, "outside": "no-such-tool"})
    assert not apis.requests


def test_a_confined_campaign_marks_its_aggregate_and_copies_of_the_flavors(run, apis):
    seen = []
    done = run(
        keys={"aggregate": "fast-io"}, progress=lambda _: seen.append(dict(apis.aggregates["1"]["metadata"]))
    )
    assert seen[-1] == {"ssd": "true", "weighbridge-fake": "true"}
    assert done.run.flavors == {"small": {"aggregate_instance_extra_specs:weighbridge-fake": "true"}}
    assert list(done.run.hosts) == ["compute1"]
    assert apis.aggregates["1"]["metadata"] == {"ssd": "true"}
    assert [flavor["extra_specs"] for flavor in apis.flavors.values()] == [{}]


def test_an_unknown_aggregate_is_named(run):
    with pytest.raises(InputError, match="no compute is in the aggregate 'fast'; there are fast-io"):
        run(keys={"aggregate": "fast"})


@pytest.mark.parametrize(
    ("clock_sources", "virt_type", "measured_on"),
    [("kvm-clock tsc", "kvm", "hardware"), ("tsc hpet", "qemu", "emulated")],
)
def test_the_probe_asks_each_guest_how_it_runs(
    cloud, apis, fake_ssh, monkeypatch, clock_sources, virt_type, measured_on
):
    monkeypatch.setattr(readiness, "_CLOCK_SOURCES", f"echo {clock_sources}")
    apis.instant["governor"] = [({"instance": "10.0.0.2:9100", "governor": "powersave"}, 8)]
    proved = readiness.prove(cloud, lambda _: None)
    assert proved.measured_on == measured_on
    assert {name: (each.virt_type, each.cpu_governor) for name, each in proved.computes.items()} == {
        "compute1": (virt_type, None),
        "compute2": (virt_type, "powersave"),
    }
    assert [request["server"]["availability_zone"] for request in apis.requests] == [":compute1", ":compute2"]
    assert (apis.servers, list(apis.flavors)) == ({}, ["f1"])


def test_a_compute_that_boots_no_guest_is_named(cloud, apis, fake_ssh, monkeypatch):
    monkeypatch.setattr(readiness, "_CLOCK_SOURCES", "true")
    apis.refused = {"compute2"}
    with pytest.raises(WeighbridgeError, match=r"not ready:\n- compute2: Nova did not start it: No valid"):
        readiness.prove(cloud, lambda _: None)
    assert not apis.servers


def test_clocks_that_are_apart_stop_a_campaign_before_any_vm(cloud, apis):
    apis.instant = {
        "time()": [({}, time.time() + 600)],
        "node_time": [({"instance": "a:9100"}, 0.2), ({"instance": "b:9100"}, 42)],
    }
    with pytest.raises(WeighbridgeError) as refused:
        readiness.prove(cloud, lambda _: None)
    _, own, other = str(refused.value).splitlines()
    assert "this machine's clock is" in own
    assert "behind" in own
    assert "b:9100's clock is 42 s ahead of Prometheus's" in other
    assert not apis.requests
