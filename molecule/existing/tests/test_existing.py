"""These run in order: the cloud is visited, left, and visited again from nothing."""

import signal
import subprocess

import pytest

from weighbridge.campaign import claim, results
from weighbridge.paths import PROJECT
from weighbridge.testbed.unfinished import NOTE

OWN_FILTERS = ("ComputeFilter", "NUMATopologyFilter", "AggregateTypeAffinityFilter")
OWN_FILE = "/etc/nova/nova-scheduler.conf.d/operator.conf"
KITS_FILE = "/etc/nova/nova-scheduler.conf.d/weighbridge-molecule-visit.conf"
CAMPAIGN = (
    "format: 1\npolicies: [minmax]\nduration_s: 2\narrival: {pattern: burst}\n"
    "measured: [{name: web, flavor: web, workload: web, count: 3}]\n"
)


@pytest.fixture
def snapshot(admin, on):
    """All that the kit could touch: the scheduler's files, and what the APIs list."""

    def take():
        folders = "/etc/nova /var/lib/nova-loadaware /opt/openstack/lib/python3*/site-packages/*.pth"
        listing = f"find {folders} -printf '%p %y %m %u %g\\n' -type f -exec sha256sum {{}} \\;"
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
            "traits": admin.placement.get("/traits?name=startswith:CUSTOM_", microversion="1.6").json(),
            "aggregates": {each.name: (each.hosts, each.metadata) for each in admin.compute.aggregates()},
        }

    return take


@pytest.mark.role(name="consent")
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


def test_a_policy_keeps_the_clouds_own_filters_and_a_days_history(weighbridge, lab, on, tenant_boots):
    own = f"[filter_scheduler]\nenabled_filters = {','.join(OWN_FILTERS)}\n"
    on("controller").check_output(f"printf %s >{OWN_FILE}", own)
    tenant_boots()
    assert weighbridge("policy set", "headroom", "--yes").returncode == 0
    shown = weighbridge("policy show").stdout
    assert shown.startswith("# policy: headroom\n")
    assert ("_filters" in shown, "history_window" in shown) == (False, False)
    assert lab.own_scheduler().enabled_filters == OWN_FILTERS
    tenant_boots()


def test_a_confined_campaign_stays_in_its_aggregate_and_tenants_boot(
    start_campaign, snapshot, tenant_boots, on, tmp_path
):
    before = snapshot()
    run, said = start_campaign(f"{CAMPAIGN}aggregate: fast-io\n", until="waiting for load to settle")
    assert "history_window = 30" in on("controller").file(KITS_FILE).content_string
    tenant_boots()
    assert "warning: a campaign" not in (said := said + run.stderr.read())
    assert run.wait() == 0, said
    found = results.read(tmp_path / "out")
    assert (
        {vm.host for vm in found.trials[0].placements} <= {"compute1", "compute2"} == found.run.hosts.keys()
    )
    assert found.trials[0].placements[-1].load_weighed
    assert snapshot() == before
    tenant_boots()


def test_a_campaign_is_left_alone_while_it_runs_and_undone_after_a_kill(
    start_campaign, as_stranger, weighbridge, set_apart, snapshot, admin, lab, wait_until
):
    set_apart("compute1", filter_tenant_id="someone-else")
    set_apart("compute2", instance_type="licensed")
    before = snapshot()
    run, said = start_campaign(CAMPAIGN, until="setting up web-")
    assert "Skipping compute1: its aggregate apart-compute1 is reserved" in said
    assert "Skipping compute2: the scheduler refuses it" in said
    assert {server.compute_host for server in admin.compute.servers(all_projects=True)} == {"compute3"}

    run.send_signal(signal.SIGSTOP)  # so that it cannot end first
    for command in (["run"], ["policy", "set", "nova-ram"], ["down"]):
        assert "error: nothing was changed: another campaign" in as_stranger(*command, "--yes").stderr
    run.kill()
    run.wait()
    assert "weighbridge policy restore" in weighbridge("status").stderr
    playbook = ["ansible-playbook", "-e", "consent_given=true", PROJECT / "playbooks" / "scheduler.yml"]
    plain = subprocess.run(playbook, env=lab.shell_environment(), input="", capture_output=True, text=True)
    assert "A campaign has this scheduler" in plain.stdout

    note = (lab.state_dir / NOTE).rename(lab.state_dir / "unseen")  # as from another machine
    wait_until(lambda: claim.read(admin).has_lapsed, "the claim had lapsed", 2 * claim.LAPSE_S)
    assert "was killed" in as_stranger("status").stderr
    restored = as_stranger("policy", "restore", "--yes")
    assert restored.returncode == 0, restored.stderr
    after = snapshot()
    assert (after["files"], after["traits"]) == (before["files"], before["traits"])

    note.rename(lab.state_dir / NOTE)
    assert weighbridge("policy restore", "--yes").returncode == 0  # deletes its own VMs and flavors
    assert snapshot() == before
    assert not weighbridge("policy show").stderr


@pytest.mark.role(name="project")
def test_a_whole_visit_leaves_the_cloud_as_it_was(weighbridge, snapshot, tenant_boots, tmp_path):
    assert weighbridge("down", "--yes").returncode == 0
    before = snapshot()
    assert not [line for line in before["files"] if "loadaware" in line]

    preview = weighbridge("up", "--check")
    for change in ("make the project", "weighbridge-molecule-visit.small", "+# policy: nova-default"):
        assert change in preview.stdout, preview.stdout + preview.stderr
    assert snapshot() == before

    done = weighbridge(
        "run", PROJECT / "molecule/default/short.yml", "--yes", "--out", tmp_path, timeout=3600
    )
    assert done.returncode == 0, done.stderr
    assert {trial.policy for trial in results.read(tmp_path).trials} == {"nova-default", "headroom"}
    assert snapshot()["files"] == before["files"]

    assert weighbridge("down", "--yes").returncode == 0
    assert snapshot() == before
    tenant_boots()
