"""What playbooks refuse before they touch anything."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def resolve_with(folder, topology, extra):
    inventory = shutil.copytree(ROOT / "inventories/local", folder / "mine")
    (inventory / "group_vars/all/topology.yml").write_text(topology)
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", inventory, "-e", json.dumps(extra)]
    return subprocess.run(  # with no ansible.cfg
        [*command, ROOT / "playbooks/kind.yml"], cwd=folder, input="", capture_output=True, text=True
    )


@pytest.mark.parametrize(("needs", "goes_on"), [({}, False), ({"testbed_needs": ["layout"]}, True)])
def test_a_mistake_stops_only_the_playbooks_that_need_that_part(tmp_path, needs, goes_on):
    done = resolve_with(tmp_path, "topology_flavors: {f: '{{ missing }}'}", needs)
    named = "topology_flavors: 'missing' is undefined" in done.stdout
    assert (done.returncode == 0, named) == (goes_on, not goes_on), done.stdout


def test_a_variable_may_refer_to_the_inventorys_folder_and_to_other_hosts(tmp_path):
    stated = "testbed_guests: '{{ inventory_dir }} {{ hostvars.compute1.ansible_host }}'"
    assert "mine 10.77.0.11" in resolve_with(tmp_path, stated, {}).stdout


def test_ssh_stays_inside_the_lab_though_the_inventory_does_not_say_how(tmp_path, fake_programs):
    inventory = shutil.copytree(ROOT / "inventories/local", tmp_path / "mine")
    (inventory / "group_vars/lab_hosts.yml").unlink()
    ssh = fake_programs({"ssh": f'echo "$*" >>{tmp_path}/asked; exit 255'}) / "ssh"
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", inventory]
    arguments = ["-e", f"ansible_ssh_executable={ssh}", ROOT / "playbooks/scheduler_show.yml"]
    subprocess.run([*command, *arguments], input="", capture_output=True, text=True)
    asked = (tmp_path / "asked").read_text().splitlines()
    assert {"/weighbridge/local/ssh/config " in line for line in asked} == {True}
