"""These run in order, on a copy of the inventory, and leave the declared topology as they found it."""

import json
import shutil
import subprocess
import sys

import pytest
import yaml

from weighbridge.testbed.driver import Driver

ZONES = {"east": {"hosts": ["compute1"]}, "west": {"hosts": ["compute2"]}}


@pytest.fixture(scope="module")
def declare(lab, fleet, tmp_path_factory):
    """Returns the same lab under a changed inventory."""
    copy = tmp_path_factory.mktemp("topology") / "inventory"
    shutil.copytree(lab.inventory, copy)
    file = copy / "group_vars/all/topology.yml"
    original = file.read_text()

    def change(text="", **variables):
        file.write_text(text or yaml.safe_dump(yaml.safe_load(original) | variables))
        return Driver(copy)

    yield change
    fleet.delete_all()
    lab.apply_topology(prune=True)
    assert lab.plan_topology(prune=False)["steps"] == []


def topology(lab, *arguments):
    command = [sys.executable, "-m", "weighbridge", "topology", *arguments, "-i", lab.inventory]
    return subprocess.run(command, input="", capture_output=True, text=True)


@pytest.mark.role(name="topology")
def test_a_second_apply_changes_nothing_and_an_export_plans_no_difference(declare):
    zoned = declare(topology_zones=ZONES)
    done = topology(zoned, "apply")
    assert "zone west: add compute2" in done.stdout, done.stderr
    assert zoned.plan_topology(prune=False)["steps"] == []
    assert topology(declare(topology(zoned, "export").stdout), "plan").stdout == "No difference.\n"


@pytest.mark.role(name="topology")
@pytest.mark.long
def test_changes_by_hand_show_in_the_plan_and_are_undone(declare, cloud):  # with case 24
    connection, zoned = cloud.connect(), declare(topology_zones=ZONES)
    connection.compute.set_aggregate_metadata(connection.compute.find_aggregate("fast-io"), {"ssd": "no"})
    address = f"/resource_providers/{connection.placement.find_resource_provider('compute2').id}/aggregates"
    body = connection.placement.get(address, microversion="1.19").json()
    body["aggregates"].remove(connection.compute.find_aggregate("west").uuid)
    assert connection.placement.put(address, json=body, microversion="1.19").ok

    assert json.loads(topology(zoned, "plan", "--json").stdout)["steps"] == [
        "aggregate fast-io: set ssd=true (was no)",
        "zone west: add compute2 in Placement, since only Nova has it there",
    ]
    zoned.apply_topology(prune=False)
    assert zoned.plan_topology(prune=False)["steps"] == []


@pytest.mark.long
def test_a_vm_lands_in_its_zone_and_holds_its_host_there(declare, cloud, fleet, blank_image):  # case 14
    nova = cloud.connect().compute
    asked = {"image_id": cloud.connect().image.find_image(blank_image).id, "networks": "none"}
    server = nova.create_server(
        name="zoned", flavor_id=nova.find_flavor("small").id, availability_zone="west", **asked
    )
    moved = declare(topology_zones={"east": {"hosts": ["compute1", "compute2"]}, "west": {"hosts": []}})
    try:
        assert nova.wait_for_server(server, interval=0.5).compute_host == "compute2"
        refused = topology(moved, "apply")
        assert refused.returncode == 1
        assert "compute2 has VMs, so it cannot move from west to east" in refused.stderr
    finally:
        nova.delete_server(server)
        nova.wait_for_delete(server, interval=0.5)
    moved.apply_topology(prune=False)
    assert sorted(nova.find_aggregate("east").hosts) == ["compute1", "compute2"]
