"""What is said of a server before Kolla prepares it. Its files and programs are stand-ins."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from weighbridge.model.kolla import BOOTSTRAP, CHECKED
from weighbridge.provision.server import survey as surveying

ROOT = Path(__file__).parents[2]
DEFAULTS = CHECKED | BOOTSTRAP
FRESH = {
    "etc/debian_version": "13",
    "etc/hosts": "127.0.0.1 localhost\n127.0.1.1 node1.example.org node1\n\n# 127.0.0.1 old\n::1 six\n",
    "etc/ufw/ufw.conf": "ENABLED=no\n",
}
UFW = {"etc/ufw/ufw.conf": "ENABLED=yes\n"}
ENFORCING = {"sys/fs/selinux/enforce": "1"}


@pytest.fixture
def programs(fake_programs):
    def make(active=(), installed=()):
        scripts = {
            "systemctl": f'case " ufw {" ".join(active)} " in *" $2 "*) echo active; esac',
            "dpkg-query": "".join(f"echo installed {name}\n" for name in installed),
        }
        fake_programs(scripts | {"rpm": ""})

    return make


@pytest.fixture
def survey(fake_tree, programs):
    def run(files=None, active=(), installed=(), bootstrap=True, **settings):
        programs(active, installed)
        root = fake_tree(FRESH | (files or {}))
        return surveying.survey(root, DEFAULTS | settings, bootstrap, "node1")

    return run


def test_a_fresh_server_needs_no_question(survey):
    assert survey(installed=["lxd", "open-iscsi"]) == {"notices": [], "firewalls": [], "displaced": []}


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ({"files": UFW}, "ufw stays on"),
        ({"files": UFW, "disable_firewall": "yes", "bootstrap": False}, "ufw stays on"),
        ({"active": ["nftables"], "disable_firewall": True}, "nftables stays on"),
        ({"files": ENFORCING}, "SELinux stays enforcing"),
        ({"files": {"etc/docker/daemon.json": "{}"}}, "daemon.json is replaced"),
        ({"active": ["docker"]}, "its containers restart"),
        ({"files": {"etc/apparmor.d/usr.sbin.libvirtd": ""}}, "AppArmor profile is switched off"),
        (
            {"files": {"etc/hosts": "127.0.0.1 localhost db\n127.0.1.1 node1 www\n"}},
            "loses the names db, www",
        ),
    ],
)
def test_what_a_server_has_of_its_own_is_named(survey, server, said):
    [notice] = survey(**server)["notices"]
    assert said in notice


@pytest.mark.parametrize(
    "server",
    [
        {"files": UFW, "disable_firewall": "yes"},
        {"files": ENFORCING, "change_selinux": True},
        {"active": ["docker"], "installed": ["docker.io"], "kolla_container_engine": "podman"},
        {"active": ["docker"], "installed": ["docker.io"], "bootstrap": False},
        {"installed": ["docker.io", "runc"], "docker_apt_package": "docker.io"},
    ],
)
def test_what_the_user_has_chosen_or_kolla_leaves_alone_is_not(survey, server):
    assert survey(**server) == {"notices": [], "firewalls": [], "displaced": []}


def test_packages_that_docker_ce_would_displace_are_named(survey):
    assert survey(installed=["docker.io", "git", "runc"])["displaced"] == ["docker.io", "runc"]


@pytest.fixture
def silent_port():
    """Drops new connections as a firewall does, since its queue is full."""
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as server,
        socket.create_connection(server.getsockname()),
    ):
        yield server.getsockname()[1]


@pytest.fixture
def unused_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def claim(programs, tmp_path, unused_port):
    """The first play of testbed_kolla.yml on two stand-ins on loopback, whose claims are files here."""

    def run(active=(), installed=(), consent=False, **settings):
        name = os.uname().nodename
        ports = dict.fromkeys((key for key in DEFAULTS if key.endswith("_port")), unused_port)
        variables = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "testbed_name": "survey-test",
            "testbed_cloud": "kolla",
            "network_interface": "lo",
            "testbed_needs": [],
            "kolla_globals": ports | {"customize_etc_hosts": False} | settings,  # this machine's may be any
        }
        groups = {"controllers": {"hosts": {"control1": None}}, "computes": {"hosts": {name: None}}}
        inventory = {"all": {"vars": variables, "children": groups}}
        first = yaml.safe_load((ROOT / "playbooks/testbed_kolla.yml").read_text())[0] | {"tasks": []}
        (tmp_path / "hosts.yml").write_text(json.dumps(inventory))
        (tmp_path / "play.yml").write_text(
            json.dumps([{"import_playbook": str(ROOT / "playbooks/kind.yml")}, first])
        )
        given = {
            "kolla_hosts_mark": f"{tmp_path}/{{{{ inventory_hostname }}}}.claim",
            "consent_given": consent,
        }
        command = [Path(sys.executable).with_name("ansible-playbook"), "-ihosts.yml", "-e", json.dumps(given)]
        programs(active, installed)
        environment = os.environ | {"ANSIBLE_CONFIG": str(ROOT / "ansible.cfg")}
        done = subprocess.run(
            [*command, "play.yml"], cwd=tmp_path, env=environment, input="", capture_output=True, text=True
        )
        return len(list(tmp_path.glob("*.claim"))), " ".join(done.stdout.split())

    return run


def test_no_server_is_taken_without_a_yes(claim):
    claims, said = claim(active=["nftables"])
    first = min("control1", os.uname().nodename)
    assert (claims, f"Stopped before this: On {first}, nftables stays on" in said) == (0, True), said


def test_servers_with_nothing_of_their_own_are_taken_without_a_question(claim):
    claims, said = claim()
    assert claims == 2, said


def test_with_a_yes_a_firewall_that_admits_the_servers_stays(claim):
    claims, said = claim(active=["nftables"], consent=True)
    assert claims == 2, said


def test_a_firewall_that_would_stop_the_deploy_is_refused_even_with_a_yes(claim, silent_port):
    claims, said = claim(active=["nftables"], consent=True, glance_api_port=silent_port)
    assert "nftables on control1 keeps" in said
    assert (claims, f"from TCP port {silent_port}." in said) == (0, True), said


def test_a_package_that_docker_ce_would_remove_is_refused_even_with_a_yes(claim):
    claims, said = claim(installed=["docker.io"], consent=True)
    assert (claims, "installing Docker CE would remove docker.io" in said) == (0, True), said
