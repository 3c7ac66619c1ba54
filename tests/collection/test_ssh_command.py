"""Load generators and the jump host are reached as Ansible reaches them."""

import json
from pathlib import Path

import pytest

EXISTING = {"testbed_name": "never-built", "testbed_cloud": "existing"}
KEY = str(Path("~/key").expanduser())
FULL = ["-J", "my gate", "-l", "me", "-p", "2222", "-i", KEY]


@pytest.mark.parametrize(
    ("variables", "environment", "expected"),
    [
        ({}, {}, ["generator"]),
        (
            {
                "ansible_host": "192.0.2.1",
                "ansible_ssh_args": "-J 'my gate'",
                "ansible_user": "{{ 'me' }}",
                "ansible_port": 2222,
                "ansible_ssh_private_key_file": "~/key",
            },
            {},
            [*FULL, "192.0.2.1"],
        ),
        (
            {
                "ansible_ssh_host": "192.0.2.1",
                "ansible_ssh_common_args": "-J 'my gate'",
                "ansible_ssh_user": "me",
                "ansible_ssh_port": "2222",
                "ansible_private_key_file": "~/key",
            },
            {},
            [*FULL, "192.0.2.1"],
        ),
        (
            {"ansible_user": "me"},
            {
                "ANSIBLE_SSH_EXTRA_ARGS": "-J 'my gate'",
                "ANSIBLE_REMOTE_USER": "outranked",
                "ANSIBLE_REMOTE_PORT": "2222",
                "ANSIBLE_PRIVATE_KEY_FILE": "~/key",
            },
            [*FULL, "generator"],
        ),
    ],
    ids=["nothing", "variables", "their other names", "environment"],
)
def test_each_way_to_give_a_login_is_followed(play, tmp_path, variables, environment, expected):
    inventory, found = tmp_path / "hosts.json", tmp_path / "command.json"
    inventory.write_text(
        json.dumps({"all": {"vars": EXISTING}, "load_generators": {"hosts": {"generator": variables}}})
    )
    content = (
        "{{ lookup('weighbridge.lab.testbed').regions.RegionOne.record.generators.generator | to_json }}"
    )
    done = play([], inventory, [{"copy": {"content": content, "dest": str(found)}}], **environment)
    assert done.returncode == 0, done.stdout
    assert json.loads(found.read_text()) == ["ssh", "-oBatchMode=yes", "-oControlPath=none", *expected]
