"""What playbooks refuse before they touch anything."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(("needs", "goes_on"), [({}, False), ({"testbed_needs": ["layout"]}, True)])
def test_a_mistake_stops_only_the_playbooks_that_need_that_part(tmp_path, needs, goes_on):
    inventory = shutil.copytree(ROOT / "inventories/local", tmp_path / "mine")
    (inventory / "group_vars/all/topology.yml").write_text("topology_flavors: {f: '{{ missing }}'}")
    command = [Path(sys.executable).with_name("ansible-playbook"), "-i", inventory, "-e", json.dumps(needs)]
    done = subprocess.run(  # with no ansible.cfg
        [*command, ROOT / "playbooks/kind.yml"], cwd=tmp_path, input="", capture_output=True, text=True
    )
    named = "topology_flavors: 'missing' is undefined" in done.stdout
    assert (done.returncode == 0, named) == (goes_on, not goes_on), done.stdout
