"""The configuration that is generated from inventories/multinode, read by Kolla's own tooling."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from weighbridge.model.kolla import BOOTSTRAP

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
INVENTORY = ROOT / "inventories" / "multinode"
USERS_OWN = {
    "globals.yml": "enable_horizon: true\nkolla_container_engine: docker\nopenstack_region_name: One\n",
    "globals.d/a.yml": "openstack_region_name: Two\nnova_extra_volumes: ['/a:/a']\n",
    "config/nova/nova-scheduler.conf": "[scheduler]\nworkers = 2\n",
}


def generate(play, folder, own="", inventory="multinode", more=None, **environment):
    config = {
        "role": "kolla_config",
        "kolla_config_dir": str(folder),
        "kolla_config_globals": "{{ kolla_globals }}",
        "kolla_config_user_dir": str(own),
        "kolla_config_virt_types": {"compute1": "kvm", "compute2": "qemu"},
    }
    return play([config | (more or {})], inventory, **environment)


def run(*command, **environment):
    variables = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "ANSIBLE_NOCOLOR": "1"} | environment
    done = subprocess.run(command, env=variables, cwd="/", input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def seen_by_kolla(expression, inventory, folder, scratch, host="compute2"):
    # Beside Kolla's own group_vars and filters, as its playbooks are.
    scratch.mkdir(exist_ok=True)
    for name in ("group_vars", "filter_plugins", "roles"):
        (scratch / name).symlink_to(BIN.parent / "share/kolla-ansible/ansible" / name)
    task = {"copy": {"content": expression, "dest": f"{scratch}/seen.json"}, "delegate_to": "localhost"}
    play = {"hosts": host, "gather_facts": False, "tasks": [task]}
    (scratch / "show.yml").write_text(json.dumps([play]))
    kolla = ["--configdir", folder, "-i", inventory, "-i", folder / "groups.ini"]
    run("kolla-ansible", "deploy", *kolla, "--playbook", scratch / "show.yml")
    return json.loads((scratch / "seen.json").read_text())


@pytest.fixture(scope="module")
def generated(play, tmp_path_factory):
    folder, own = tmp_path_factory.mktemp("kolla"), tmp_path_factory.mktemp("own")
    for name, text in USERS_OWN.items():
        (own / name).parent.mkdir(parents=True, exist_ok=True)
        (own / name).write_text(text)
    done = generate(play, folder, own)
    assert done.returncode == 0, done.stdout
    return folder, own


def test_kolla_reads_the_groups_the_kits_settings_and_the_users_over_them(generated, tmp_path):
    folder, _ = generated
    wanted = """{{ {
        'schedulers': groups['nova-scheduler'], 'exporters': groups['prometheus-libvirt-exporter'],
        'deployment': groups.deployment, 'virt_type': nova_compute_virt_type,
        'engine': kolla_container_engine,
        'region': openstack_region_name, 'overrides': node_custom_config,
        'volumes': nova_scheduler_extra_volumes,
        'exporter': prometheus_node_exporter_cmdline_extras,
        'bootstrap': [disable_firewall, change_selinux, ubuntu_pkg_removals, redhat_pkg_removals],
        'on': [enable_horizon, enable_prometheus_node_exporter, computes_need_external_bridge] | map('bool'),
        'password': prometheus_password | length} | to_json }}"""
    seen = seen_by_kolla(wanted, INVENTORY, folder, tmp_path)
    assert [volume.split(":")[1] for volume in seen.pop("volumes")] == [
        "/a",
        "/var/lib/nova-loadaware/active",
        "/var/lib/kolla/venv/lib/python3/site-packages/nova_loadaware.pth",
        "/etc/nova/nova-scheduler.conf.d",
        "/var/lib/nova/loadaware",
    ]
    assert seen == {
        "schedulers": ["control1"],
        "exporters": ["compute1", "compute2"],
        "deployment": [],
        "virt_type": "qemu",
        "engine": "docker",
        "exporter": "--path.udev.data=/host/run/udev/data",
        "bootstrap": [False, False, [], []],
        "region": "Two",
        "overrides": str(folder / "merged-config"),
        "on": [True, True, True],
        "password": 40,
    }


def test_an_interface_that_hosts_yml_gives_a_group_wins_over_kollas_default(play, with_passwords, tmp_path):
    shutil.copytree(INVENTORY, inventory := tmp_path / "inventory")
    hosts = inventory / "hosts.yml"
    hosts.write_text(hosts.read_text().replace("network_interface: eth0", "network_interface: bond0.12"))
    assert generate(play, with_passwords(tmp_path / "kolla"), inventory=inventory).returncode == 0
    assert seen_by_kolla("{{ [api_interface] | to_json }}", inventory, tmp_path / "kolla", tmp_path) == [
        "bond0.12"
    ]


def test_kolla_reads_each_regions_cells_and_the_shared_keystone(play, with_passwords, tmp_path):
    inventory, first, second = (
        ROOT / "inventories" / "regions",
        with_passwords(tmp_path / "one"),
        tmp_path / "two",
    )
    shared = {
        "kolla_config_globals": {"kolla_internal_vip_address": "192.0.2.1"},
        "kolla_config_layout": "{{ lookup('weighbridge.lab.testbed').layout }}",
        "kolla_config_first_dir": str(first),
    }
    one = {"kolla_config_virt_types": dict.fromkeys(("compute1", "compute2", "compute3"), "kvm")}
    two = {
        "kolla_config_virt_types": {"compute4": "kvm"},
        "kolla_config_region": "RegionTwo",
        "kolla_config_region_globals": {"kolla_internal_vip_address": "192.0.2.2"},
    }
    for folder, own in (first, one), (second, two):
        done = generate(play, folder, inventory=inventory, more=shared | own)
        assert done.returncode == 0, done.stdout

    common = """'region': openstack_region_name, 'keystone': [enable_keystone | bool, keystone_internal_url],
        'password': keystone_admin_password, 'api': nova_internal_fqdn, 'cells': enable_cells | bool,
        'schedulers': groups['nova-scheduler'], 'conductors': groups['nova-conductor'] | sort"""
    cell = """'cell': [nova_cell_name, groups[nova_cell_conductor_group], groups[nova_cell_compute_group]],
        'first': hostvars.compute1.nova_cell_name, 'regions': multiple_regions_names"""
    seen = seen_by_kolla(
        "{{ {" + f"{common}, {cell}" + "} | to_json }}", inventory, first, tmp_path / "a", "compute3"
    )
    assert seen == {
        "region": "RegionOne",
        "regions": ["RegionOne", "RegionTwo"],
        "keystone": [True, "http://192.0.2.1:5000"],
        "password": seen["password"],
        "api": "192.0.2.1",
        "cells": True,
        "schedulers": ["controller"],
        "conductors": ["cell-controller", "controller"],
        "cell": ["cell2", ["cell-controller"], ["compute3"]],
        "first": "",
    }
    assert seen_by_kolla(
        "{{ {" + common + "} | to_json }}", inventory, second, tmp_path / "b", "compute4"
    ) == {
        "region": "RegionTwo",
        "keystone": [False, "http://192.0.2.1:5000"],
        "password": seen["password"],
        "api": "192.0.2.2",
        "cells": False,
        "schedulers": ["controller2"],
        "conductors": ["controller2"],
    }


def test_every_setting_is_one_that_kolla_knows(generated):
    shipped = BIN.parent / "share/kolla-ansible/ansible"
    known = "\n".join(path.read_text() for path in shipped.rglob("*.yml") if "tasks" not in path.parts)
    ours = (generated[0] / "globals.yml", generated[0] / "globals.d/inventory.yml")
    for path in (*ours, ROOT / "molecule/kolla/settings/globals.yml"):
        names = yaml.safe_load(path.read_text()).keys() - {"weighbridge_scheduler_volumes"}
        names -= {"modules", "proxysql_vip_prechecks"}  # Kolla's tasks set these
        names -= BOOTSTRAP.keys()  # those are the openstack.kolla collection's
        assert [name for name in names if not re.search(rf"(?m)^{name}:", known)] == []


def test_a_second_run_changes_nothing_and_the_users_files_are_untouched(generated, play):
    folder, own = generated
    assert " changed=0 " in generate(play, folder, own).stdout
    assert {
        str(path.relative_to(own)): path.read_text() for path in own.rglob("*") if path.is_file()
    } == USERS_OWN


def test_the_groups_do_not_depend_on_which_host_answered_first(generated):
    lines = (generated[0] / "groups.ini").read_text().splitlines()
    hosts = [line.split()[0] for line in lines if "network_interface=" in line]
    assert hosts == ["compute1", "compute2", "control1"]


def test_passwords_are_encrypted_where_vault_has_a_password(play, tmp_path):
    (tmp_path / "vault").write_text("open sesame")
    vault = {"ANSIBLE_VAULT_PASSWORD_FILE": str(tmp_path / "vault")}
    assert generate(play, tmp_path / "kolla", **vault).returncode == 0
    passwords = tmp_path / "kolla" / "passwords.yml"
    assert passwords.read_text().startswith("$ANSIBLE_VAULT;")
    assert yaml.safe_load(run("ansible-vault", "decrypt", "--output=-", passwords, **vault))[
        "database_password"
    ]
