import subprocess

import pytest
import yaml

from weighbridge.campaign.fleet import Fleet

NO_DIFFERENCE = {"steps": [], "left": [], "refusals": []}


@pytest.fixture
def _restored(lab):
    yield
    lab.apply_topology(prune=True)
    assert lab.plan_topology(prune=False) == NO_DIFFERENCE


def test_an_export_has_the_regions_and_cells_and_plans_no_difference(weighbridge, changed):
    exported = yaml.safe_load(weighbridge("topology export").stdout)
    assert exported["topology_regions"] == {"RegionTwo": {"hosts": ["controller2", "compute4"]}}
    assert exported["topology_cells"] == {"cell2": {"hosts": ["cell-controller", "compute3"]}}
    assert changed(lambda _, topology: topology.update(exported)).plan_topology(False) == NO_DIFFERENCE


@pytest.mark.usefixtures("_restored")
def test_a_change_by_hand_shows_under_its_region(lab):
    nova = lab.cloud("RegionTwo").connect().compute
    nova.remove_host_from_aggregate(nova.find_aggregate("fast-io"), "compute4")
    assert lab.plan_topology(prune=False)["steps"] == ["RegionTwo: aggregate fast-io: add compute4"]


@pytest.mark.usefixtures("_restored")
def test_an_exclusive_aggregate_an_image_and_a_network_do_their_work(changed, launch, tmp_path):
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", disk := tmp_path / "empty.qcow2", "1M"], check=True)

    def edit(_, topology):
        topology["topology_aggregates"]["fast-io"]["exclusive"] = True
        topology["topology_images"] = {"empty": {"file": str(disk), "properties": {"hw_disk_bus": "scsi"}}}

    (lab := changed(edit)).apply_topology(prune=False)
    assert lab.plan_topology(prune=False) == NO_DIFFERENCE
    assert "No valid host" in launch(zone="rack-a").fault
    assert launch("ssd.large", "rack-a").host == "compute1"

    cloud = lab.cloud("RegionTwo").model_copy(update={"image": "empty", "network": "backend"})
    assert cloud.connect().image.find_image("empty").hw_disk_bus == "scsi"
    [probe] = (fleet := Fleet(cloud)).probes(["compute4"], "small")
    fleet.delete_all()
    fleet.flavors.delete_own()
    assert (probe.fault, probe.address.rpartition(".")[0]) == (None, "10.79.0")
