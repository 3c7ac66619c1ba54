"""These run in order: the cloud is visited, left, and visited again from nothing."""

import subprocess

import pytest

from weighbridge.campaign import results
from weighbridge.paths import PROJECT

OWN_FILTER = "NUMATopologyFilter"
OWN_FILE = "/etc/nova/nova-scheduler.conf.d/operator.conf"


@pytest.fixture
def snapshot(lab, visited, on):
    """All that the kit could touch: the scheduler's files, and what the APIs list."""

    def take():
        folders = "/etc/nova /var/lib/nova-loadaware /opt/openstack/lib/python3*/site-packages/*.pth"
        listing = f"find {folders} -printf '%p %y %m %u %g\\n' -type f -exec sha256sum {{}} \\;"
        admin = visited.cloud().connect()
        listings = (
            admin.identity.projects(),
            admin.identity.users(),
            admin.compute.servers(all_projects=True),
            admin.image.images(),
        )
        return {
            "files": sorted(on("controller").run(listing).stdout.splitlines()),
            "resources": [sorted(each.id for each in listed) for listed in listings],
            "flavors": {each.id: each.extra_specs for each in admin.compute.flavors()},
            "aggregates": {each.name: (each.hosts, each.metadata) for each in admin.compute.aggregates()},
        }

    return take


def test_a_switch_asks_first_and_can_be_previewed(weighbridge, lab, snapshot):
    before = snapshot()
    refused = weighbridge("policy set", "headroom")
    assert refused.returncode == 1
    assert "every tenant" in refused.stderr

    playbook = [
        "ansible-playbook",
        "-e",
        "scheduler_policy=headroom",
        PROJECT / "playbooks" / "scheduler.yml",
    ]
    plain = subprocess.run(playbook, env=lab.shell_environment(), input="", capture_output=True, text=True)
    assert plain.returncode != 0
    assert "consent_given=true" in plain.stdout

    preview = weighbridge("policy set", "headroom", "--check")
    assert "+# policy: headroom" in preview.stdout, preview.stdout + preview.stderr
    assert "remove the user weighbridge-molecule-visit" in weighbridge("down", "--check").stdout
    assert snapshot() == before


def test_the_clouds_own_filters_stay(weighbridge, on):
    controller = on("controller")
    controller.check_output(f"printf %s >{OWN_FILE}", f"[filter_scheduler]\nenabled_filters = {OWN_FILTER}\n")
    assert weighbridge("policy set", "minmax", "--yes").returncode == 0
    assert f"enabled_filters = {OWN_FILTER},ComputeFilter," in weighbridge("policy show").stdout


def test_a_confined_campaign_stays_in_its_aggregate(weighbridge, snapshot, tmp_path):
    before = snapshot()
    (campaign := tmp_path / "confined.yml").write_text(
        "{format: 1, policies: [minmax], aggregate: fast-io, duration_s: 2, arrival: {pattern: burst},\n"
        " measured: [{name: web, flavor: web, workload: web, count: 3}]}"
    )
    done = weighbridge("run", campaign, "--no-up", "--yes", "--out", tmp_path / "out", timeout=1500)
    assert done.returncode == 0, done.stderr
    found = results.read(tmp_path / "out")
    assert (
        {vm.host for vm in found.trials[0].placements} <= {"compute1", "compute2"} == found.run.hosts.keys()
    )
    assert snapshot() == before


def test_a_whole_visit_leaves_the_cloud_as_it_was(weighbridge, snapshot, place_as_tenant, tmp_path):
    assert weighbridge("down", "--yes").returncode == 0
    before = snapshot()
    assert not [line for line in before["files"] if "loadaware" in line]

    preview = weighbridge("up", "--check")
    for change in ("make the project", "weighbridge-molecule-visit.small", "+# policy: nova-default"):
        assert change in preview.stdout, preview.stdout + preview.stderr
    assert snapshot() == before

    done = weighbridge("run", "quick", "--yes", "--out", tmp_path, timeout=3600)
    assert done.returncode == 0, done.stderr
    assert {trial.policy for trial in results.read(tmp_path).trials} == {"nova-default", "minmax", "headroom"}
    assert snapshot()["files"] == before["files"]

    assert weighbridge("down", "--yes").returncode == 0
    assert snapshot() == before
    assert place_as_tenant().fault is None
