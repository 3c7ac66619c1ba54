"""Against the fakes of conftest.py. molecule/default/tests/test_faults.py does the like to a real lab."""

import errno
import shutil
from pathlib import Path

import pytest

from weighbridge.campaign import outages, results
from weighbridge.errors import WeighbridgeError

TWO = ["nova-default", "minmax"]


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(outages, "PATIENCE_S", 0)


def statuses(out):
    return [trial.status for trial in results.read(out).trials]


def test_a_trial_that_was_placed_a_host_short_runs_again_when_the_host_is_back(run, apis, once, summary):
    stop = once(2, "setting the policy", lambda: apis.down.add("compute2"))

    def listen(message):
        stop(message)
        if message.startswith("Waiting up to 0 s, since in Nova compute2 is down"):
            apis.down.clear()

    assert not run(TWO, progress=listen).failed
    assert any(
        "ran again" in line and "a host short: in Nova compute2 is down" in line
        for line in summary()["problems"]
    )


def test_a_host_that_stays_down_stops_the_run_and_fails_no_policy(run, apis, fake_ssh, out, once):
    def die():
        apis.down.add("compute1")
        fake_ssh.with_suffix(".down").touch()

    with pytest.raises(WeighbridgeError, match=r"compute1 is down and enabled\n.*add --resume"):
        run(TWO, progress=once(2, "measuring", die))
    assert statuses(out) == ["complete"]

    apis.down.clear()
    fake_ssh.with_suffix(".down").unlink()
    run(TWO, resume=True)
    assert statuses(out) == ["complete", "complete"]


def test_a_trial_is_not_repeated_for_ever(run, apis, out):
    def flap(message):
        apis.down = {"compute1"} if "setting the policy" in message or "settle" in message else set()

    with pytest.raises(WeighbridgeError, match="met an outage 2 times"):
        run(progress=flap)
    assert statuses(out) == ["interrupted"]


def test_a_nova_that_stops_answering_ends_in_a_message(run, apis, out, once):
    with pytest.raises(WeighbridgeError, match=r"(?s)503.*add --resume") as raised:
        run(TWO, progress=once(2, "setting the policy", lambda: setattr(apis, "nova_is_up", False)))
    assert (raised.value.exit_code, statuses(out)) == (1, ["complete"])


def test_a_disk_that_fills_loses_no_finished_trial(run, apis, out, monkeypatch, once):
    write = Path.write_text

    def no_space(path, text, **how):
        write(path, text[:10], **how)
        raise OSError(errno.ENOSPC, "No space left on device")

    with (
        monkeypatch.context() as disk,
        pytest.raises(WeighbridgeError, match=r"No space.*\n.*resume") as raised,
    ):
        run(TWO, progress=once(2, "measuring", lambda: disk.setattr(Path, "write_text", no_space)))
    assert (raised.value.exit_code, statuses(out), apis.names()) == (1, ["complete", "interrupted"], [])
    assert list(out.rglob("*.partial")) == []
    assert not run(TWO, resume=True).failed


def test_no_trial_begins_on_a_disk_that_is_nearly_full(run, apis, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=1e6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(WeighbridgeError, match=r"is full \(1.0 MB free"):
        run()
    assert apis.requests == []


def test_a_measured_guest_that_died_fails_the_trial(run, fake_ssh):
    sample = Path(__file__).parent / "samples" / "sysbench.txt"
    found = run(server={"inside": f"touch '{fake_ssh}.down'; cat '{sample}'"}, keys={"neighbours": []})
    assert found.failed[0].error == "../db: ssh to 127.0.0.1 exited with 255: No route to host"


def test_only_retry_repeats_what_failed_or_had_a_gap_and_the_report_says_so(run, apis, summary):
    def spoil(message):
        apis.refused = {"../db"} if message.startswith("Trial 1") else set()
        apis.prometheus_is_up = not (message.startswith("Trial 2") and "deleting" in message)

    three = [*TWO, "nova-ram"]
    third = run(three, progress=spoil).trials[2]
    assert run(three, resume=True).kept(retry=True) == {3}

    found = run(three, resume=True, retry=True)

    assert (found.kept(retry=True), found.trials[2]) == ({1, 2, 3}, third)
    again = [line.rpartition("interrupted/: ")[2] for line in summary()["problems"] if "ran again" in line]
    assert again == ["../db: Nova did not start it: No valid host was found.", "it lacked telemetry."]
