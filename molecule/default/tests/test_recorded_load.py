"""Commands that read guests' recorded load."""

import json
import subprocess
import sys
import time

import pytest

from weighbridge.paths import PROJECT
from weighbridge.profiles import LEAST_SAMPLES
from weighbridge.workloads.job import start_neighbour

pytestmark = pytest.mark.long

STEP_S = 2


@pytest.fixture(scope="module")
def busy(fleet, tmp_path_factory, wait_until, telemetry):
    """A busy VM, of a flavor that no other test uses."""
    vm = fleet.launch("busy", "web", host="compute2")
    guest = fleet.guest(vm)
    guest.wait_for_ssh()
    with start_neighbour("cpu", guest, 200, tmp_path_factory.mktemp("load") / "job"):
        wait_until(lambda: (telemetry.current().load["compute2"]["cpu"] or 0) > 0.9, "the CPU was busy")
        time.sleep((LEAST_SAMPLES + 2) * STEP_S)  # or there is too little to learn from
        yield vm


def test_the_imported_cloud_replays(busy, weighbridge, cloud, tmp_path):
    done = weighbridge("import cloud", "--since", "10m", "--step", "10s", "--out", tmp_path / "lab")
    assert done.returncode == 0, done.stderr
    replay = [sys.executable, "-m", "weighbridge", "replay", tmp_path / "lab", "--out", tmp_path / "out"]
    subprocess.run(replay, check=True)
    result = json.loads((tmp_path / "out" / "lab" / "result.json").read_text())
    assert result["cpu_cores"] == pytest.approx(sum(each.cpu_cores for each in cloud.computes.values()))
    assert f"headroom,{busy.id},compute" in (tmp_path / "out" / "lab" / "placements.csv").read_text()


def test_hints_are_learned_applied_and_kept_by_the_topology(busy, weighbridge, cloud, lab):
    nova = cloud.connect().compute

    def hints():
        return nova.find_flavor("web", get_extra_specs=True).extra_specs

    learn = ("profiles learn", "--since", "5m", "--step", f"{STEP_S}s", "--json")
    shown = weighbridge(*learn)
    assert shown.returncode == 0, shown.stderr
    (web,) = [profile for profile in json.loads(shown.stdout) if profile["flavor"] == "web"]
    assert web["hints"]["cpu_cores"] == pytest.approx(cloud.computes["compute2"].cpu_cores, rel=0.25)
    assert hints() == {}
    try:
        assert weighbridge(*learn, "--apply").returncode == 0
        applied = hints()
        assert float(applied["loadaware:cpu_cores"]) == pytest.approx(web["hints"]["cpu_cores"], rel=0.1)
        topology = ["ansible-playbook", PROJECT / "playbooks" / "topology.yml"]
        subprocess.run(topology, env=lab.shell_environment(), input="", check=True, capture_output=True)
        assert hints() == applied
    finally:
        for flavor in nova.flavors():  # --apply also learns from the VMs of earlier tests
            for key in [key for key in flavor.extra_specs if key.startswith("loadaware:")]:
                nova.delete_flavor_extra_specs_property(flavor, key)
