import json
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
import requests

from weighbridge.campaign import results
from weighbridge.importers.prometheus import Prometheus
from weighbridge.testbed.driver import policy_of
from weighbridge.workloads import definition
from weighbridge.workloads.job import Job


@pytest.mark.role(name="kolla_config")
def test_prometheus_wants_a_login_and_scrapes_every_compute(cloud):
    assert requests.get(f"{cloud.prometheus_url}/api/v1/query?query=up", timeout=30).status_code == 401
    answering = Prometheus.of(cloud).ask("query", query="up == 1")
    wanted = {f"{compute.address}:{port}" for compute in cloud.computes.values() for port in (9100, 9177)}
    assert len(wanted) == 4
    assert wanted <= {series["metric"]["instance"] for series in answering}


@pytest.mark.role(name="kolla_hosts")
def test_each_server_is_claimed(lab, on):
    assert {
        on(host).file("/var/lib/weighbridge-owner").content_string for host in lab.testbed.kolla_servers
    } == {lab.name}


def test_the_kit_works_in_a_project_of_its_own(cloud):
    connection = cloud.connect()
    assert connection.current_project.name == "weighbridge-molecule-kolla"
    assert connection.compute.get_limits().absolute.instances == 100
    group = connection.network.find_security_group(cloud.security_group)
    admitted = [
        rule["remote_ip_prefix"] for rule in group.security_group_rules if rule["direction"] == "ingress"
    ]
    assert admitted == ["10.78.0.0/24"]


def test_a_flavor_lands_in_its_aggregate(place):
    assert [place("ssd.large").host for _ in range(2)] == ["compute2", "compute2"]


def test_a_policy_switch_restarts_only_the_scheduler(lab, on):
    def started():
        listing = json.loads(on("controller").check_output("docker inspect $(docker ps --quiet)"))
        return {each["Name"][1:]: each["State"]["StartedAt"] for each in listing}

    before = started()
    assert policy_of(lab.set_policy("minmax")) == "minmax"
    assert [name for name, time in started().items() if before[name] != time] == ["nova_scheduler"]


def test_headroom_avoids_the_saturated_link_on_which_the_default_lands(
    fleet, place, telemetry, use_policy, wait_until, tmp_path
):
    assert place("ssd.large").host == "compute2"  # by allocation, compute1 is now the emptier
    guest = fleet.guest(fleet.launch("neighbour", "small", host="compute1"))
    guest.wait_for_ssh()
    with Job(definition.load("network"), guest, 900, tmp_path / "load", generator=fleet.generator(0)) as job:
        job.set_up()
        job.start()
        wait_until(lambda: (telemetry.current().load["compute1"]["net"] or 0) > 0.8, "the link was full")
        use_policy("nova-default")
        assert place().host == "compute1"
        use_policy("headroom")
        assert [place().host for _ in range(2)] == ["compute2", "compute2"]
        job.check_running()
    fleet.delete_all()


@pytest.mark.role(name="kolla_config")
def test_kollas_prometheus_has_the_plugins_metrics_and_doctor_reads_it(
    cloud, use_policy, weighbridge, wait_until
):
    use_policy("headroom")
    ask = partial(Prometheus.of(cloud).ask, "query")
    wait_until(
        lambda: ask(query="loadaware_hosts == 2 and loadaware_vm_telemetry_up == 1"), "they were there"
    )
    assert ask(query="node_textfile_scrape_error > 0 and on (instance) loadaware_hosts") == []
    found = json.loads(weighbridge("doctor", "--json").stdout)
    assert (found["findings"], len(found["hosts"])) == ([], 2)


@pytest.mark.role(name="kolla_config")
def test_kolla_takes_up_the_alerts_and_the_dashboard_where_it_has_their_services(lab, on):
    """This lab has no image of either, so Kolla only writes their configuration."""
    generate = [lab.state_dir / "kolla/kolla-ansible", "genconfig", "--tags=prometheus,grafana"]
    services = ["-e", "enable_prometheus_alertmanager=true", "-e", "enable_grafana=true"]
    try:
        subprocess.run([*generate, *services], check=True, capture_output=True)
        said = on("controller").check_output(
            "cd /etc/kolla/prometheus-server; grep rules prometheus.yml; ls . ../grafana/dashboards"
        )
    finally:
        subprocess.run(generate, check=True, capture_output=True)
    assert {"/etc/prometheus/loadaware.rules", "loadaware.rules", "loadaware.json"} <= set(said.split())


def test_the_rebalancer_parts_two_vms_that_share_a_full_link(
    cloud, fleet, lab, on, weighbridge, wait_until, tmp_path
):
    nova, controller = cloud.connect().compute, on("controller")
    vms = [fleet.launch(name, "small", host="compute1") for name in ("one", "other")]
    with ExitStack() as jobs:
        for vm in vms:
            (guest := fleet.guest(vm)).wait_for_ssh()
            job = Job(
                definition.load("network"), guest, 900, tmp_path / vm.name, generator=fleet.generator(0)
            )
            jobs.enter_context(job).set_up()
            job.start()
        jobs.callback(lab.set_policy, "nova-default")
        lab.set_policy("nova-default+rebalance")
        log = partial(controller.check_output, "journalctl -u loadaware-rebalancer")
        wait_until(lambda: any(f"moved: '{vm.name}' ({vm.id})" in log() for vm in vms), "one moved", 600)
    [moved] = [vm for vm in vms if nova.get_server(vm.id).compute_host == "compute2"]
    fleet.guest(moved).wait_for_ssh(40)
    [move] = json.loads(weighbridge("explain", moved.id, "--json").stdout)["moves"]
    assert (move["result"], move["source"], move["target"]) == ("moved", "compute1", "compute2")
    assert controller.run("pgrep -f 'nova_loadaware[.]rebalance'").stdout == ""
    assert "the budget is spent" in weighbridge("rebalance").stdout
    fleet.delete_all()


@pytest.mark.role(name="kolla_deploy")
def test_the_plugin_outlives_reconfigure_and_its_container(lab, on, place, use_policy, weighbridge):
    use_policy("headroom")
    controller = on("controller")
    controller.check_output("systemctl stop kolla-nova_scheduler-container && docker rm nova_scheduler")
    reconfigure = [lab.state_dir / "kolla" / "kolla-ansible", "reconfigure", "--tags", "nova"]
    done = subprocess.run(reconfigure, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]

    assert policy_of(lab.running_settings()) == "headroom"
    explained = weighbridge("explain", place().id)
    assert "Headroom" in explained.stdout, explained.stderr


@pytest.mark.usefixtures("fleet")
@pytest.mark.role(name="load_generator")
def test_a_campaign_runs_through_the_jump_host_and_the_generator(weighbridge, cloud, tmp_path):
    done = weighbridge(
        "run", Path(__file__).with_name("campaign.yml"), "--no-up", "--out", tmp_path, timeout=1800
    )
    assert done.returncode == 0, done.stderr
    found = results.read(tmp_path)
    assert found.run.measured_on == "emulated"
    assert [trial.measurements["web"].throughput > 0 for trial in found.trials] == [True, True]
    assert not any(trial.telemetry_missing for trial in found.trials)
    password = cloud.login()["prometheus_password"].encode()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and password in path.read_bytes()]
