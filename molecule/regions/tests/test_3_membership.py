"""These run in order: compute2 is rebuilt, leaves, and joins again."""

from pathlib import Path

import pytest

from weighbridge.errors import WeighbridgeError


def without_compute2(computes, topology):
    del computes["compute2"]
    topology["topology_zones"]["rack-b"]["hosts"].remove("compute2")


def traces_of_compute2(cloud):
    api = cloud.connect()
    names = {
        "service": [each.host for each in api.compute.services()],
        "provider": [each.name for each in api.placement.resource_providers()],
        "agent": [each.host for each in api.network.agents()],
        "aggregate": [host for each in api.compute.aggregates() for host in each.hosts],
        "namespace": [each.suffix[1:] for each in Path("/run/netns").glob(f"wb.{cloud.name}.*")],
        "disk": [each.name for each in (cloud.clouds_yaml.parent / "hosts").iterdir()],
    }
    return [kind for kind in names if "compute2" in names[kind]]


def test_a_compute_with_a_vm_cannot_leave(changed, place, cloud):
    place(host="compute2")
    with pytest.raises(WeighbridgeError, match="compute2 has the VMs placed"):
        changed(without_compute2).up()
    assert len(traces_of_compute2(cloud)) == 6


def test_a_rebuilt_compute_is_named_and_no_campaign_starts(lab, on, weighbridge, tmp_path):  # case 29
    on("compute2").check_output("systemctl stop nova-compute; rm /var/lib/nova/compute_id")
    with pytest.raises(WeighbridgeError, match="compute2: Nova has a stale record of it"):
        lab.up()
    refused = weighbridge("run", "--no-up", "--out", tmp_path)
    assert refused.returncode == 1
    assert "compute2 is down" in refused.stderr


def test_an_empty_compute_leaves_no_trace(changed, cloud):
    (smaller := changed(without_compute2)).up()
    assert traces_of_compute2(cloud) == []
    assert list(smaller.cloud().computes) == ["compute1", "compute3"]


def test_a_new_compute_joins(lab, cloud, place):
    lab.up()
    assert len(traces_of_compute2(cloud)) == 6
    assert place(host="compute2").fault is None
