"""From a mixed load on the lab to a policy that runs there, and the manual's page on a weigher of one's own.

The load is arranged so that the default stacks the busy VMs. That tests the path, and is no figure of gain.
"""

import json
import subprocess
import sys
import time

import pytest
import yaml
from manual import write_files

from weighbridge.campaign import results
from weighbridge.paths import PROJECT
from weighbridge.processes import tethered
from weighbridge.testbed.driver import policy_of

pytestmark = pytest.mark.long

LOAD_S, STEP_S = 420, 4
ARRIVALS = ["busy", "busy", "idle", "busy", "idle", "idle", "idle", "idle", "idle"]
QUARTER_OF_A_CORE = f"""
spin='timeout 0.025 sh -c "while :; do :; done"'
timeout {LOAD_S} sh -c "while :; do $spin; sleep 0.075; done" >/dev/null 2>&1 &
iperf3 --server --daemon --one-off
sleep 1
"""
# In points of a host's capacity, for the mean error.
MOST_ERROR = {"cpu": 5, "net": 5}


def kit(*arguments, **how):
    command = [sys.executable, "-m", "weighbridge", *map(str, arguments)]
    done = subprocess.run(command, input="", capture_output=True, text=True, timeout=1800, **how)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def recorded(fleet, use_policy):
    """The options that read just the time of the load."""
    use_policy("nova-default")
    started, senders = time.monotonic(), []
    for number, kind in enumerate(ARRIVALS):
        vm = fleet.launch(f"{kind}-{number}", "small")
        if kind == "busy":
            fleet.guest(vm).wait_for_ssh()
            fleet.guest(vm).run(QUARTER_OF_A_CORE)
            iperf = ["iperf3", "--client", vm.address, "--reverse", "--bitrate=5M", f"--time={LOAD_S}"]
            senders.append(subprocess.Popen(tethered(iperf), stdout=subprocess.DEVNULL))
            time.sleep(3 * STEP_S)  # so that a policy could have seen it
    time.sleep(max(0, 56 * STEP_S - (time.monotonic() - started)))
    yield lambda: ("--since", f"{time.monotonic() - started:.0f}s", "--step", f"{STEP_S}s")
    for sender in senders:
        sender.kill()
        sender.wait()


def test_advice_from_the_cloud_alone_can_be_deployed(recorded, lab, cloud, place, weighbridge, tmp_path):
    reach = ("--cloud", lab.name, "--prometheus", cloud.prometheus_url, "--exporter", "debian")
    options = (*reach, *recorded(), "--net-mbit-s", 10, "--json", "--out", tmp_path)
    advice = json.loads(kit("advise", *options, env=lab.shell_environment()))
    print(advice["answer"])
    assert advice["recommendation"]["policy"] in ("headroom", "minmax")

    kit("policy", "set", tmp_path / "policy.yml", "-i", lab.inventory)
    assert policy_of(lab.running_settings()) == "advised"
    assert "Measured load" in weighbridge("explain", place().id).stdout


def test_as_run_agrees_with_the_measured_load(recorded, lab, tmp_path):
    kit("import", "cloud", "-i", lab.inventory, *recorded(), "--out", tmp_path / "lab")
    replayed = kit("replay", tmp_path / "lab", "--policies", "as-run", "--json", "--out", tmp_path / "out")
    print(found := json.loads(replayed)["agreement"]["lab"])
    for resource, most in MOST_ERROR.items():
        assert found[resource]["mean_error"] < most < found[resource]["measured_pct"] / 3


def test_a_weigher_outside_the_checkout_runs_in_a_campaign_and_outlasts_up(lab, fleet, place, tmp_path):
    fleet.delete_all()
    write_files(PROJECT / "docs/own-policies.md", tmp_path)
    campaign = yaml.safe_load((tmp_path / "trial.yml").read_text())
    (tmp_path / "trial.yml").write_text(
        json.dumps(campaign | {"repetitions": 2, "warmup_s": 0, "duration_s": 5})
    )
    kit("run", "trial.yml", "--no-up", "--out", "out", "-i", lab.inventory, cwd=tmp_path)
    trials = results.read(tmp_path / "out").trials
    assert sorted((each.policy, each.status, "Uncrowded" in each.scheduler_settings) for each in trials) == [
        *[("nova-default", "complete", False)] * 2,
        *[("ours", "complete", True)] * 2,
    ]

    kit("policy", "set", "ours.yml", "-i", lab.inventory, cwd=tmp_path)
    keep = ["ansible-playbook", PROJECT / "playbooks/scheduler.yml"]
    again = subprocess.run(
        keep, env=lab.shell_environment(), input="", capture_output=True, text=True, check=True
    )
    assert (policy_of(lab.running_settings()), " changed=0 " in again.stdout.partition("RECAP")[2]) == (
        "ours",
        True,
    )
    assert sorted(place().host for _ in range(3)) == [
        "compute1",
        "compute2",
        "compute3",
    ]  # the default stacks
    lab.set_policy("nova-default")
