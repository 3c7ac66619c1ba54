import json

import pytest

from weighbridge.campaign import results

COUNT = "mariadb -Ne \"select count(*) from nova.instances where uuid = '%s'\""


@pytest.fixture(scope="module", autouse=True)
def _headroom(use_policy):
    use_policy("headroom")


@pytest.mark.parametrize(
    ("region", "zone", "flavor", "host", "database"),
    [
        ("RegionOne", "rack-a", "small", "compute1", "controller"),
        ("RegionOne", "rack-b", "ssd.large", "compute3", "cell-controller"),
        ("RegionTwo", "rack-c", "small", "compute4", "controller2"),
    ],
)
def test_a_vm_boots_in_each_region_cell_and_zone(launch, on, region, zone, flavor, host, database):
    vm = launch(flavor, zone, region, log_in=True)
    assert vm.host == host
    servers = ("controller", "cell-controller", "controller2")
    assert [name for name in servers if on(name).check_output(COUNT % vm.id) == "1"] == [database]


def test_ssd_large_is_refused_before_it_lands_outside_fast_io(place):
    hosts = [place("ssd.large").host for _ in range(9)]  # each host has room for four
    assert sorted(hosts[:8]) == ["compute1"] * 4 + ["compute3"] * 4
    assert hosts[8] is None


def test_the_plugin_weighs_across_cells_and_within_the_zone(launch, weighbridge):
    def candidates(vm):
        done = weighbridge("explain", vm.id, "--json")
        assert done.returncode == 0, done.stderr
        return sorted(each["host"] for each in json.loads(done.stdout)["candidates"])

    assert candidates(launch()) == ["compute1", "compute2", "compute3"]
    assert candidates(launch(zone="rack-b")) == ["compute2", "compute3"]


def test_with_one_cells_database_stopped_vms_boot_in_the_other(launch, on, weighbridge, wait_until):
    on("cell-controller").check_output("systemctl stop mariadb")
    try:
        assert launch("ssd.large", log_in=True).host == "compute1"
        assert launch(zone="rack-b").host == "compute2"
        assert "cell-controller is not running mariadb" in weighbridge("status").stdout
    finally:
        on("cell-controller").check_output("systemctl start mariadb")
    wait_until(lambda: weighbridge("status").returncode == 0, "the cell was back")


def test_a_campaign_runs_in_its_region_and_zone(weighbridge, tmp_path):
    region, zone, hosts = "RegionTwo", "rack-c", {"compute4"}
    measured = [{"name": "web", "flavor": "web", "workload": "web", "zone": zone}]
    keys = {"format": 1, "policies": ["minmax"], "region": region, "duration_s": 5, "measured": measured}
    (campaign := tmp_path / "there.yml").write_text(json.dumps(keys))
    done = weighbridge("run", campaign, "--no-up", "--out", tmp_path / "out", timeout=900)
    assert done.returncode == 0, done.stderr
    found = results.read(tmp_path / "out")
    assert (found.run.region, found.run.hosts.keys()) == (region, hosts)
    assert found.trials[0].placements[0].host in hosts
    assert "http://10.77.0.20:9090" in found.trials[0].scheduler_settings
    assert f"zone {zone}" in (tmp_path / "out" / "report.html").read_text()
