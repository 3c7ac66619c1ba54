"""The steps of docs/rollout.md, on a cloud that has no part of the kit, while tenants boot VMs."""

import hashlib
import json
import shutil
import subprocess
import sys

import pytest
from tenant import Tenant

from weighbridge.campaign.fleet import Fleet
from weighbridge.paths import PROJECT

RELEASE = "843f840"
CODE = "/var/lib/nova-loadaware/active/weighbridge-molecule-visit.zip"
STATE = "/var/lib/nova/loadaware"
LEDGER = f"import sqlite3; print(*sqlite3.connect('{STATE}/ledger-1.sqlite').execute('SELECT * FROM vms'))"


@pytest.fixture
def kit(lab, tmp_path):
    """Runs a command with the inventory as the operator has edited it."""
    shutil.copytree(lab.inventory, inventory := tmp_path / "inventory")

    def run(*words, **options):
        stated = json.dumps({"guest_interval": 15, **options})
        (inventory / "group_vars/all/zz.yml").write_text(
            f"loadaware_options: '{{{{ visited_options | combine({stated}) }}}}'"
        )
        command = [sys.executable, "-m", "weighbridge", *words, "-i", inventory]
        done = subprocess.run(command, input="", capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("down", "--yes")
    yield run
    run("down", "--yes")


def test_the_whole_roll_out_and_back_fails_no_boot_and_leaves_nova_conf_as_it_was(
    kit, visited, admin, on, wait_until, tmp_path
):
    def configuration():
        return on("controller").check_output("find /etc/nova -type f -exec sha256sum {} + | sort")

    def outcomes():
        said = on("controller").check_output("journalctl -u nova-scheduler -o cat --since @%s", began)
        return {
            vm.id: ("Load shadowed for instance " + vm.id not in said)
            for vm in tenant.booted
            if vm.id in said
        }

    def next_vms(count=3):
        first = len(tenant.booted) + 1
        wait_until(lambda: len(tenant.booted) >= first + count, "more VMs had booted", 300)
        by_load = outcomes()
        return [(vm.host, by_load[vm.id]) for vm in tenant.booted[first : first + count]]

    began, before, nova = on("controller").check_output("date +%s"), configuration(), admin.compute
    (tenant := Tenant(visited.cloud())).start()
    aggregate = nova.find_aggregate("fast-io")
    try:
        assert kit("doctor").startswith("OK")
        kit("policy", "set", "headroom", "--yes", shadow=True)
        assert {by_load for _, by_load in next_vms()} == {False}
        assert "In shadow mode" in kit("impact", "--since", "10m", "--out", tmp_path / "impact", shadow=True)

        nova.set_aggregate_metadata(aggregate, {"loadaware:live": "true"})
        placed = next_vms()
        assert all(by_load == (host in aggregate.hosts) for host, by_load in placed)
        assert any(by_load for _, by_load in placed)

        kit("policy", "set", "headroom", "--yes")
        nova.set_aggregate_metadata(aggregate, {"loadaware:live": None})
        assert {by_load for _, by_load in next_vms()} == {True}

        nova.set_aggregate_metadata(aggregate, {"loadaware:shadow": "true"})
        assert {by_load for _, by_load in next_vms()} == {False}
        kit("down", "--yes")
        count = len(tenant.booted)
        wait_until(lambda: len(tenant.booted) > count + 1, "more VMs had booted", 300)
    finally:
        failures = tenant.end()
        nova.set_aggregate_metadata(aggregate, {"loadaware:live": None, "loadaware:shadow": None})
    assert failures == []
    assert configuration() == before
    assert on("controller").check_output("ls /var/lib/prometheus/node-exporter") == ""
    print(f"\n{len(tenant.booted)} boots; the slowest took {max(vm.launch_s for vm in tenant.booted)} s")


def test_an_upgrade_from_the_first_release_keeps_the_plugins_state(kit, visited, on, wait_until):
    archive = ["git", "archive", "--format=zip", f"{RELEASE}:scheduler_plugin", "nova_loadaware"]
    if (old := subprocess.run(archive, cwd=PROJECT, capture_output=True)).returncode:
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    controller, fleet = on("controller"), Fleet(visited.cloud())
    kit("policy", "set", "headroom", "--yes")
    replace = f"systemctl stop nova-scheduler; rm -rf {STATE}; cat >{CODE}; systemctl start nova-scheduler"
    subprocess.run([*visited.ssh("controller"), replace], input=old.stdout, check=True)

    def ledger():
        return controller.run("runuser -u nova -- python3 -c %s", LEDGER).stdout

    try:
        vm = fleet.launch("early", "small")
        wait_until(lambda: vm.id in ledger(), "the ledger had the VM")
        before = ledger()
        kit("policy", "set", "headroom", "--yes")
        assert hashlib.sha256(old.stdout).hexdigest() not in controller.check_output(f"sha256sum {CODE}")
        assert ledger() == before
        assert json.loads(kit("explain", vm.id, "--json"))["best"] == vm.host
        assert json.loads(kit("explain", fleet.launch("late", "small").id, "--json"))["candidates"]
        assert controller.check_output(f"find {STATE} -name '*.damaged*'") == ""
    finally:
        fleet.delete_all()
