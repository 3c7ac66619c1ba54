import shutil

import pytest
import yaml

from weighbridge.campaign.fleet import Fleet
from weighbridge.testbed.driver import Driver


@pytest.fixture
def changed(lab, tmp_path):
    """The same lab under a copy of the inventory. The function edits its hosts and its topology."""

    def make(edit):
        shutil.copytree(lab.inventory, copy := tmp_path / "inventory", dirs_exist_ok=True)
        files = copy / "hosts.yml", copy / "group_vars/all/topology.yml"
        hosts, topology = documents = [yaml.safe_load(file.read_text()) for file in files]
        edit(hosts["all"]["children"]["lab_hosts"]["children"]["computes"]["hosts"], topology)
        for file, document in zip(files, documents, strict=True):
            file.write_text(yaml.safe_dump(document))
        return Driver(copy)

    return make


@pytest.fixture
def launch(lab):
    """Launches Debian guests for one test."""
    fleets = {cloud.region: Fleet(cloud) for cloud in lab.clouds()}

    def one(flavor="small", zone=None, region="RegionOne", log_in=False):
        fleet = fleets[region]
        vm = fleet.ask(f"in-{zone or region}", flavor, **({"availability_zone": zone} if zone else {}))
        fleet.wait([vm])
        if log_in:
            fleet.guest(vm).wait_for_ssh()
        return vm

    yield one
    for fleet in fleets.values():
        fleet.delete_all()
