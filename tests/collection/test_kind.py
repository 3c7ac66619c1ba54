"""What `up` and `down` refuse before they touch anything."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STATES = {
    "local": ["ssh/key", "clouds.yaml", "kolla/passwords.yml"],
    "multinode": ["kolla/passwords.yml", "clouds.yaml"],
    "existing": ["clouds.yaml"],
}


@pytest.fixture
def begin(tmp_path):
    def run(inventory, *more, **environment):
        command = [Path(sys.executable).with_name("ansible-playbook"), "-i", ROOT / "inventories" / inventory]
        command += [
            "-e",
            json.dumps({"lab": {"state_dir": str(tmp_path)}}),
            *more,
            ROOT / "playbooks/kind.yml",
        ]
        variables = os.environ | {"ANSIBLE_CONFIG": str(ROOT / "ansible.cfg")} | environment
        done = subprocess.run(command, env=variables, input="", capture_output=True, text=True)
        return done.returncode == 0, " ".join(done.stdout.split())

    return run


@pytest.mark.parametrize("owner", STATES)
@pytest.mark.parametrize("inventory", STATES)
def test_a_state_folder_serves_one_kind_of_testbed(begin, fake_tree, owner, inventory):
    fake_tree(dict.fromkeys(STATES[owner], ""))
    goes_on, said = begin(inventory)
    assert (goes_on, "Choose another testbed_name" in said) == (owner == inventory, owner != inventory), said


@pytest.mark.parametrize(("uid", "goes_on"), [(0, True), (1000, False)])
def test_only_root_may_give_ansible_become_to_all(begin, fake_tree, uid, goes_on):
    folder = fake_tree(
        {"fake/id": f"#!/bin/sh\necho {uid}", "all.yml": "all: {vars: {ansible_become: true}}"}
    )
    (folder / "fake/id").chmod(0o755)
    went_on, said = begin("multinode", "-i", folder / "all.yml", PATH=f"{folder}/fake:{os.environ['PATH']}")
    assert (went_on, "Set it for the servers' group" in said) == (goes_on, not goes_on), said
