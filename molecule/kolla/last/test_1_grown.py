"""The cloud grows, and is then visited as an existing one. Each test starts where the one before ends."""

import itertools
import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from tenant import Tenant

from weighbridge.campaign import results
from weighbridge.paths import PROJECT
from weighbridge.testbed.driver import policy_of
from weighbridge.testbed.toolchain import ansible_environment

CAMPAIGN = Path(__file__).parents[1] / "tests" / "campaign.yml"
CONTROLLERS = ["controller", "controller2", "controller3"]
ADDRESS = "10.77.0.9"


def kit(inventory, *arguments):
    command = [sys.executable, "-m", "weighbridge", *arguments, "-i", inventory]
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=3600)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def policies(on):
    listing = "cat /var/lib/nova-loadaware/conf.d/*.conf | sed -n 's/^# policy: //p'"
    return lambda: [on(host).check_output(listing).split() for host in CONTROLLERS]


def test_case_68_two_more_controllers_join_and_every_scheduler_runs_the_plugin(lab, policies):
    kit(lab.inventory, "up")
    schedulers = lab.cloud().connect().compute.services(binary="nova-scheduler")
    assert sorted(each.host for each in schedulers if each.state == "up") == CONTROLLERS
    assert policy_of(lab.set_policy("headroom")) == "headroom"
    assert policies() == [["headroom"]] * 3


def test_while_the_policy_is_switched_a_scheduler_always_runs_and_no_boot_fails(lab, on):
    def runs(host):
        """When its scheduler's container started, and when the one before it ended."""
        [found] = json.loads(on(host).check_output("docker inspect nova_scheduler"))
        return found["State"]["FinishedAt"], found["State"]["StartedAt"]

    (tenant := Tenant(lab.cloud())).start()
    try:
        lab.set_policy("headroom+filter")
    finally:
        failures = tenant.end()
    assert (failures, len(tenant.booted) > 3) == ([], True)
    gaps = sorted(map(runs, CONTROLLERS))
    assert all(started < next_ended for (_, started), (next_ended, _) in itertools.pairwise(gaps))
    print(
        f"\n{len(tenant.booted)} boots; the slowest took {max(vm.launch_s for vm in tenant.booted)} s; {gaps}"
    )


def test_every_scheduler_places_by_the_plugin_and_can_explain_it(place, weighbridge, on):
    for host in CONTROLLERS:
        others = [on(other) for other in CONTROLLERS if other != host]
        for other in others:
            other.check_output("systemctl stop kolla-nova_scheduler-container")
        try:
            vm = place()
        finally:
            for other in others:
                other.check_output("systemctl start kolla-nova_scheduler-container")
        explained = weighbridge("explain", vm.id)
        assert "Headroom" in explained.stdout, explained.stderr


def test_one_controller_holds_the_apis_address_and_serves_them_from_all_three(on, wait_until):
    [holder] = [host for host in CONTROLLERS if f" {ADDRESS}/" in on(host).check_output("ip address")]
    ask = (
        "echo show stat | docker exec -i haproxy socat unix-connect:/var/lib/kolla/haproxy/haproxy.sock stdio"
    )

    def serving():
        rows = [line.split(",") for line in on(holder).check_output(ask).splitlines()]
        return [row[1] for row in rows if row[0] == "nova_api_back" and row[17] == "UP"]

    wait_until(lambda: serving() == [*CONTROLLERS, "BACKEND"], "HAProxy had Nova's API on every controller")


def test_a_campaign_reaches_its_guests_at_floating_ips(lab, cloud, tmp_path):
    kit(lab.inventory, "run", CAMPAIGN, "--no-up", "--out", tmp_path)
    trials = results.read(tmp_path).trials
    assert [trial.measurements["web"].throughput > 0 for trial in trials] == [True, True]
    assert {vm.fixed_address[:7] for trial in trials for vm in trial.placements} == {"198.18."}
    assert (tmp_path / "report.html").exists()
    assert list(cloud.connect().network.ips()) == []


@pytest.fixture
def visit(lab, cloud, tmp_path):
    login = {"ansible_user": "debian", "ansible_become": True, "ansible_ssh_args": f"-F {lab.ssh_config}"}
    hosts = {"controllers": {"hosts": dict.fromkeys(CONTROLLERS), "vars": login}}
    variables = {
        "weighbridge_format": 1,
        "testbed_name": "molecule-kolla-visit",
        "testbed_cloud": "existing",
        "testbed_guest_exporter": "debian",
        "existing_lab": lab.name,
        "existing_installer": "kolla",
        "existing_cloud_name": "kolla-admin",
        "existing_clouds_yaml": str(lab.state_dir / "kolla/clouds.yaml"),
        "guest_access": {
            "via": "floating",
            "network": cloud.network,
            "floating_network": cloud.floating_network,
            "allowed_from": ["10.78.0.0/24"],
        },
        "loadaware_options": cloud.loadaware | cloud.login(),
        "topology_flavors": {"small": {"vcpus": 1, "ram_mb": 256, "disk_gb": 1}},
    }
    (inventory := tmp_path / "visit").joinpath("group_vars").mkdir(parents=True)
    (inventory / "hosts.yml").write_text(yaml.safe_dump(hosts))
    (inventory / "group_vars/all.yml").write_text(yaml.safe_dump(variables))
    return inventory


def test_as_an_existing_cloud_it_gets_the_plugin_and_a_campaign_and_loses_both(
    lab, cloud, visit, policies, on, place, tmp_path
):
    remove = ["ansible-playbook", "-i", lab.inventory, PROJECT / "playbooks/scheduler_remove.yml"]
    subprocess.run(remove, env=ansible_environment(), input="", check=True)
    assert policies() == [[]] * 3

    kit(visit, "run", CAMPAIGN, "--yes", "--out", tmp_path / "out")
    assert [trial.status for trial in results.read(tmp_path / "out").trials] == ["complete"] * 2
    assert (tmp_path / "out/report.html").exists()
    kit(visit, "policy", "set", "headroom", "--yes")
    assert policies() == [["headroom"]] * 3

    kit(visit, "down", "--yes")
    assert policies() == [[]] * 3
    assert [on(host).file("/var/lib/nova-loadaware/active").listdir() for host in CONTROLLERS] == [[]] * 3
    assert cloud.connect().identity.find_project("weighbridge-molecule-kolla-visit") is None
    assert place().host in ("compute1", "compute2")
