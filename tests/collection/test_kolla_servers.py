"""What Kolla-Ansible is asked to do, and on which hosts. No host is contacted: a fake notes each command."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
SERVERS = ["control1", "compute1", "compute2", "monitor1"]


@pytest.fixture(scope="module")
def inventory(tmp_path_factory):
    """The shipped one, with a load generator and a server that only kolla_groups names."""
    folder = shutil.copytree(ROOT / "inventories" / "multinode", tmp_path_factory.mktemp("servers") / "mine")
    hosts = yaml.safe_load((folder / "hosts.yml").read_text())
    more = {"load_generators": {"hosts": {"load1": None}}, "monitors": {"hosts": {"monitor1": None}}}
    hosts["all"]["children"] |= more
    (folder / "hosts.yml").write_text(json.dumps(hosts))
    (folder / "group_vars/all/more.yml").write_text(
        "kolla_groups: {monitoring: [monitors], network: [compute]}"
    )
    return folder


@pytest.fixture
def kolla_commands(play, inventory, tmp_path):
    """Runs an entry of the role kolla_deploy, and returns what it asked of Kolla-Ansible."""
    log = tmp_path.with_suffix(".commands")
    (tmp_path / "collections/ansible_collections/openstack/kolla").mkdir(parents=True)  # so none is fetched

    def run(entry="main", **variables):
        log.write_text("")
        given = {
            "kolla_deploy_dir": str(tmp_path),
            "kolla_deploy_inventories": [str(inventory)],
            "kolla_deploy_prefix": ["sh", "-c", f'echo "$*" >>{shlex.quote(str(log))}'],
            "kolla_deploy_names_file": f"{tmp_path}/{{{{ item }}}}.hosts",
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "ansible_become": False,
        }
        task = {"include_role": {"name": "kolla_deploy", "tasks_from": entry}, "vars": given | variables}
        done = play([], inventory, [task])
        assert done.returncode == 0, done.stdout
        return [line.split(" --configdir")[0] for line in log.read_text().splitlines()]

    return run


def test_kolla_keeps_the_users_way_to_log_in_and_none_of_the_kits_paths(play, tmp_path):
    given = {
        "kolla_deploy_dir": str(tmp_path),
        "kolla_deploy_inventories": [],
        "kolla_deploy_prefix": ["sh", "-c", "env"],
    }
    task = {"import_role": {"name": "kolla_deploy", "tasks_from": "wrapper"}, "vars": given}
    assert play([], tasks=[task]).returncode == 0
    kept = {
        "ANSIBLE_PRIVATE_KEY_FILE": "key",
        "ANSIBLE_REMOTE_USER": "me",
        "ANSIBLE_VAULT_PASSWORD_FILE": "v",
    }
    environment = kept | {"ANSIBLE_ROLES_PATH": "roles", "PATH": os.defpath}
    said = subprocess.check_output([tmp_path / "kolla-ansible"], env=environment, text=True)
    seen = dict(line.split("=", 1) for line in said.splitlines() if line.startswith("ANSIBLE_"))
    assert seen == kept | {"ANSIBLE_CONFIG": f"{tmp_path}/ansible.cfg"}


@pytest.fixture(scope="module")
def wrapper(play, inventory, with_passwords, tmp_path_factory):
    """The real one. This inventory also has a jump host in a group that is named like one of Kolla's."""
    folder = tmp_path_factory.mktemp("wrapper")
    mine, kolla = shutil.copytree(inventory, folder / "mine"), with_passwords(folder / "kolla")
    (mine / "more.ini").write_text(
        "[storage]\njump1 door=2222\n[load_generators]\nlocalhost ansible_connection=local"
        f" ansible_python_interpreter={shlex.quote(sys.executable)}"
    )
    config = {
        "role": "kolla_config",
        "kolla_config_dir": str(kolla),
        "kolla_config_groups": "{{ kolla_groups }}",
        "kolla_config_virt_types": {"compute1": "kvm", "compute2": "kvm"},
    }
    given = {"kolla_deploy_dir": str(kolla), "kolla_deploy_inventories": [str(mine)]}
    tasks = [
        {"add_host": {"name": "{{ item }}", "groups": "kolla_servers"}, "loop": SERVERS},
        {"import_role": {"name": "kolla_deploy", "tasks_from": "wrapper"}, "vars": given},
    ]
    done = play([config], mine, tasks)
    assert done.returncode == 0, done.stdout

    def run(*arguments):
        """Kolla's own playbooks are replaced by one that aims at the same hosts, and only names them."""
        said = "reached {{ inventory_hostname }} {{ groups.all | length }} {{ hostvars.jump1.door }}"
        plays = [
            {"hosts": "all", "gather_facts": False, "tasks": [{"debug": {"msg": said}}]},
            {"hosts": "localhost", "gather_facts": False, "tasks": [{"debug": {"msg": "as post-deploy"}}]},
        ]
        (folder / "name.yml").write_text(json.dumps(plays))
        command = [kolla / "kolla-ansible", *arguments, "--playbook", folder / "name.yml"]
        return subprocess.run(command, input="", capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("arguments", "reached"),
    [
        ("destroy --yes-i-really-really-mean-it", SERVERS),
        ("destroy --yes-i-really-really-mean-it --limit load1,jump1,compute2", ["compute2"]),
        ("prechecks --limit !control1", SERVERS[1:]),
    ],
)
def test_case_67_the_wrapper_reaches_only_the_clouds_servers(wrapper, arguments, reached):
    done = wrapper(*arguments.split())
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(re.findall("reached (.*)", done.stdout)) == [f"{host} 4 2222" for host in sorted(reached)]


def test_the_wrapper_still_runs_kollas_plays_for_this_machine(wrapper):
    assert "as post-deploy" in wrapper("post-deploy").stdout


def test_down_runs_destroy_through_the_wrapper(kolla_commands):
    assert kolla_commands("destroy") == ["destroy --yes-i-really-really-mean-it --limit baremetal"]


def test_case_68_hosts_that_are_prepared_learn_a_new_ones_name_and_keep_their_own(kolla_commands, tmp_path):
    def names(own, *servers):
        block = ["# BEGIN ANSIBLE GENERATED HOSTS", *servers, "# END ANSIBLE GENERATED HOSTS"]
        return "\n".join([f"127.0.0.1 localhost {own}", *block, ""])

    both = "192.0.2.1 control1", "192.0.2.2 monitor1"
    (tmp_path / "bootstrapped").write_text("control1")
    (tmp_path / "control1.hosts").write_text(names("db", both[0]))
    (tmp_path / "monitor1.hosts").write_text(names("", *both))  # as bootstrap-servers leaves it
    asked = kolla_commands(kolla_deploy_hosts=["control1", "monitor1"])
    assert asked[0] == "bootstrap-servers --limit monitor1"
    assert (tmp_path / "control1.hosts").read_text() == names("db", *both)


def test_a_server_that_was_installed_afresh_is_prepared_and_deployed_to_again(kolla_commands, tmp_path):
    (tmp_path / "compute2.hosts").touch()
    deploy = ["prechecks", "deploy", "post-deploy"]
    assert kolla_commands() == ["bootstrap-servers --limit compute1,compute2,control1", *deploy]
    assert kolla_commands() == []
    assert kolla_commands(kolla_deploy_bare_hosts=["compute2"]) == [
        "bootstrap-servers --limit compute2",
        "prechecks",
        "deploy --tags common,mariadb --skip-tags haproxy --limit !mariadb_restart",
        *deploy[1:],
    ]
