"""These tests run in Ansible's environment, since they run playbooks."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def with_passwords(tmp_path_factory):
    """Makes a folder for kolla_config that has its passwords, since their RSA keys take seconds to make."""
    example = Path(sys.prefix, "share/kolla-ansible/etc_examples/kolla/passwords.yml")
    passwords = shutil.copy(example, tmp_path_factory.mktemp("passwords"))
    subprocess.run([Path(sys.executable).with_name("kolla-genpwd"), "--passwords", passwords], check=True)

    def make(folder):
        folder.mkdir()
        shutil.copy(passwords, folder)
        return folder

    return make


@pytest.fixture(scope="session")
def play(tmp_path_factory):
    """Runs roles on this machine, with a shipped inventory's variables. No host of it is contacted."""

    def run(roles, inventory="local", tasks=(), **environment):
        playbook = tmp_path_factory.mktemp("play") / "play.yml"
        playbook.write_text(json.dumps([{"hosts": "localhost", "roles": roles, "tasks": tasks}]))
        command = [Path(sys.executable).with_name("ansible-playbook"), "-i", ROOT / "inventories" / inventory]
        variables = os.environ | {"ANSIBLE_CONFIG": str(ROOT / "ansible.cfg")} | environment
        return subprocess.run([*command, playbook], env=variables, input="", capture_output=True, text=True)

    return run
