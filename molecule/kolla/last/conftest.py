"""The scenario's inventory with two more controllers, and with floating IPs in place of the jump host."""

import shutil
from pathlib import Path

import pytest
import yaml

NEW = {"controller2": {"ansible_host": "10.77.0.20"}, "controller3": {"ansible_host": "10.77.0.21"}}


@pytest.fixture(scope="session")
def inventory(tmp_path_factory):
    copy = (
        shutil.copytree(Path(__file__).parents[1], tmp_path_factory.mktemp("grown") / "kolla") / "inventory"
    )
    hosts = yaml.safe_load((copy / "hosts.yml").read_text())
    hosts["all"]["children"]["lab_hosts"]["children"]["controllers"]["hosts"] |= NEW
    (copy / "hosts.yml").write_text(yaml.safe_dump(hosts, sort_keys=False))
    access = {"via": "floating", "allowed_from": ["10.78.0.0/24"]}
    (copy / "group_vars/all/way_in.yml").write_text(yaml.safe_dump({"guest_access": access}))
    return copy
