"""What `down` does on real machines, here on lab hosts. Each test starts where the one before ends."""

import subprocess
from pathlib import Path

import pytest

from weighbridge.campaign.fleet import Fleet
from weighbridge.testbed.toolchain import ansible_environment

PLAYBOOK = Path(__file__).parents[3] / "playbooks" / "destroy_kolla.yml"
SERVERS = ("controller", "controller2", "controller3", "compute1", "compute2")


@pytest.fixture
def destroy(lab):
    def run(consent):
        command = ["ansible-playbook", "-i", lab.inventory, "-e", f"consent_given={consent}", PLAYBOOK]
        done = subprocess.run(command, env=ansible_environment(), input="", capture_output=True, text=True)
        return done.returncode, " ".join(done.stdout.split())

    return run


@pytest.fixture
def containers(on):
    return lambda: {host: on(host).check_output("docker ps --all --quiet").split() for host in SERVERS}


def test_nothing_is_destroyed_while_a_vm_runs(cloud, destroy, containers):
    fleet, before = Fleet(cloud), containers()
    fleet.launch("left", "small", host="compute1")
    status, said = destroy(consent=True)
    fleet.delete_all()
    assert (status, "compute1 still runs VMs (1)" in said, containers()) == (2, True, before), said[-3000:]


def test_nothing_is_destroyed_without_a_yes(destroy, containers):
    before = containers()
    status, said = destroy(consent=False)
    assert (status, "Stopped before this" in said, containers()) == (2, True, before), said[-3000:]


def test_the_cloud_goes_and_its_passwords_stay(lab, on, destroy, containers):
    passwords = lab.state_dir / "kolla" / "passwords.yml"
    before = passwords.read_bytes()
    assert all(containers().values())
    status, said = destroy(consent=True)
    assert status == 0, said[-3000:]
    assert containers() == {host: [] for host in SERVERS}
    assert [host for host in SERVERS if on(host).file("/var/lib/weighbridge-owner").exists] == []
    assert (passwords.read_bytes(), lab.is_built) == (before, False)
