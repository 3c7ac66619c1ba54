"""Who has a cloud, seen from several machines. The playbooks are a fake that notes what it is asked."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import fake_inventory
import pytest

from weighbridge import cli
from weighbridge.campaign import claim, confinement
from weighbridge.campaign.flavors import CLAIM, Flavors
from weighbridge.errors import WeighbridgeError
from weighbridge.testbed import driver, unfinished


@pytest.fixture
def played(monkeypatch):
    plays = []
    monkeypatch.setattr(
        driver,
        "run_playbook",
        lambda name, inventory, log, progress, variables, lock: plays.append(
            (name, variables.get("scheduler_campaign"))
        ),
    )
    return plays


@pytest.fixture
def machine(cloud, played, tmp_path, monkeypatch):
    """Moves to the machine of that name, and returns a testbed of the fake cloud there."""
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr("weighbridge.cli.lab.approve", lambda _: None)

    def on(where, name="fake", **variables):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / where))
        monkeypatch.setattr(
            driver, "describe", lambda _: fake_inventory.declared("existing", testbed_name=name, **variables)
        )
        lab = driver.Driver(tmp_path)
        lab.state_dir.mkdir(parents=True, exist_ok=True)
        entry = json.loads(cloud.clouds_yaml.read_text())["clouds"]["fake"]
        (lab.state_dir / "clouds.yaml").write_text(json.dumps({"clouds": {name: entry}}))
        (lab.state_dir / "cloud.json").write_text(cloud.model_dump_json())
        return lab

    return on


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(cli.signal, "signal", lambda *handler: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["weighbridge", *line.replace("INVENTORY", str(tmp_path)).split()])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, capsys.readouterr().err

    return run


@pytest.fixture
def killed(machine, cloud, apis):
    """A process that has the cloud from the machine `a`, with a VM and marks, and gets SIGKILL."""
    lab = machine("a")
    program = f"""
import os, pathlib, runpy, signal
from weighbridge.testbed import driver
os.geteuid = lambda: 1000
declared = runpy.run_path({fake_inventory.__file__!r})["declared"]
driver.describe = lambda _: declared("existing", testbed_name="fake")
with (testbed := driver.Driver(pathlib.Path({str(lab.inventory)!r}))).campaign():
    testbed.claim()
    os.kill(os.getpid(), signal.SIGKILL)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == -signal.SIGKILL
    apis.add("left", ["weighbridge"])
    apis.custom_traits.add(confinement.TRAIT)
    apis.traits["compute1"].add(confinement.TRAIT)


def claims(apis):
    return [each["id"] for each in apis.flavors.values() if each["name"] == CLAIM]


def test_a_campaigns_policies_end_with_it_even_if_it_fails(machine, played, apis):
    lab = machine("a")

    def campaign():
        with lab.campaign():
            lab.claim()
            held.extend(claims(apis))
            lab.set_policy("minmax")
            raise KeyboardInterrupt

    held = []
    with pytest.raises(KeyboardInterrupt):
        campaign()
    lab.set_policy("headroom")
    assert played == [("scheduler", *held), ("scheduler_restore", *held), ("scheduler", "")]
    assert (claims(apis), unfinished.on_this_machine()) == ([], [])


@pytest.mark.parametrize(("where", "name"), [("b", "fake"), ("a", "other"), ("b", "other")])
def test_a_running_campaign_is_left_alone(machine, command, cloud, played, apis, where, name):
    with (first := machine("a")).campaign():
        first.claim()
        Flavors(cloud.connect()).delete_own()
        held = claims(apis)
        with (second := machine(where, name)).campaign(), pytest.raises(WeighbridgeError) as refused:
            second.claim()
        assert "another campaign is running" in str(refused.value)
        for line in ("policy set minmax", "policy restore", "up", "down"):
            code, said = command(f"{line} -i INVENTORY --yes")
            assert (code, "error: nothing was changed: another campaign" in said) == (1, True)
        assert (played, claims(apis), len(held)) == ([], held, 1)


def test_of_two_campaigns_that_both_saw_no_claim_one_is_refused(cloud):
    assert [claim.make(cloud.connect(), claim.new_id(), name) for name in "ab"] == [True, False]


@pytest.mark.usefixtures("killed")
def test_after_a_kill_any_command_on_that_machine_offers_the_way_back(command, played, apis, tmp_path):
    assert f"weighbridge policy restore -i {tmp_path}" in command("report nowhere")[1]
    assert command("policy restore -i INVENTORY --yes")[0] == 0
    assert played == [("scheduler_restore", "")]
    assert (claims(apis), apis.servers, apis.custom_traits) == ([], {}, set())
    assert "killed" not in command("report nowhere")[1]


@pytest.mark.usefixtures("killed")
def test_another_machine_takes_over_once_the_claim_has_lapsed(machine, command, played, apis):
    machine("b", "other")
    assert command("policy set minmax -i INVENTORY --yes")[0] == 1
    apis.clock_ahead_s = claim.LAPSE_S + 5
    assert "as the testbed fake, was killed" in command("policy show -i INVENTORY")[1]
    played.clear()
    assert command("policy set minmax -i INVENTORY --yes")[0] == 0
    assert played == [("scheduler_restore", ""), ("scheduler", "")]
    assert (claims(apis), apis.custom_traits) == ([], set())

    assert machine("a").custody.look() is None
    assert unfinished.on_this_machine() == []


@pytest.mark.usefixtures("killed")
def test_a_later_campaign_first_undoes_the_killed_one(machine, played, apis):
    with (lab := machine("a")).campaign():
        lab.claim()
        [own] = claims(apis)
        lab.set_policy("minmax")
    assert played == [("scheduler_restore", ""), ("scheduler", own), ("scheduler_restore", own)]


@pytest.mark.usefixtures("killed")
def test_the_schedulers_go_back_even_while_novas_api_is_down(command, played, apis):
    [dead], apis.nova_is_up = claims(apis), False
    assert command("policy restore -i INVENTORY --yes")[0] == 1
    assert played == [("scheduler_restore", dead)]
    assert len(unfinished.on_this_machine()) == 1


@pytest.mark.usefixtures("killed")
def test_a_lab_that_a_reboot_stopped_is_started_before_its_campaign_is_undone(machine, apis, monkeypatch):
    def play(name, *_):
        plays.append(name)
        apis.nova_is_up = True

    plays, lab = [], machine("a")
    lab.kind, apis.nova_is_up = "quick", False
    monkeypatch.setattr(driver, "run_playbook", play)
    lab.recover()
    lab.recover()
    assert (plays, claims(apis), apis.servers) == (["testbed", "scheduler_restore"], [], {})


def test_a_campaign_that_cannot_put_the_schedulers_back_counts_as_killed(machine, monkeypatch):
    def unreachable(*_):
        raise WeighbridgeError("no route to control1")

    def campaign():
        with lab.campaign():
            lab.claim()
            lab.set_policy("minmax")
            raise WeighbridgeError("the disk is full")

    monkeypatch.setattr(lab := machine("a"), "restore_schedulers", unreachable)
    with pytest.raises(WeighbridgeError, match=r"(?s)disk is full.*policy restore.*no route to control1"):
        campaign()
    assert len(unfinished.on_this_machine()) == 1


def test_a_claim_is_renewed_by_the_clouds_clock(cloud, apis):
    claim.make(cloud.connect(), id := claim.new_id(), "fake")
    apis.clock_ahead_s = 3600
    assert claim.read(connection := cloud.connect()).has_lapsed
    assert claim.renew(connection, id, "fake")
    assert not claim.read(connection).has_lapsed


def test_a_campaign_whose_claim_was_taken_stops_and_spares_the_new_one(machine, apis, monkeypatch):
    monkeypatch.setattr(claim, "RENEW_S", 0.01)

    def campaign():
        with (lab := machine("a")).campaign():
            lab.claim()
            apis.flavors = {"theirs": apis.flavors[claims(apis)[0]] | {"id": "theirs"}}
            threading.Event().wait(60)

    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # as the command line has it
    try:
        with pytest.raises(WeighbridgeError, match="lost its claim"):
            campaign()
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert claims(apis) == ["theirs"]


def test_a_machine_that_never_ran_up_logs_in_as_the_administrator(machine, cloud):
    claim.make(cloud.connect(), "theirs", "fake")
    lab = machine("b", existing_clouds_yaml=str(cloud.clouds_yaml), existing_cloud_name="fake")
    shutil.rmtree(lab.state_dir)
    assert lab.custody.look().id == "theirs"


def test_a_damaged_clouds_yaml_stops_a_campaign_and_leaves_no_note(machine, tmp_path):
    damaged = tmp_path / "a/weighbridge/fake/clouds.yaml"
    lab = machine("a", existing_clouds_yaml=str(damaged), existing_cloud_name="fake")
    damaged.write_text("clouds: [")
    with lab.campaign(), pytest.raises(WeighbridgeError, match="no login to fake"):
        lab.claim()
    assert unfinished.on_this_machine() == []
