import os
import signal
from pathlib import Path

import psutil
import pytest

from weighbridge.campaign import results
from weighbridge.campaign.fleet import TAG
from weighbridge.errors import InputError

SYSBENCH = Path(__file__).parent / "samples" / "sysbench.txt"


def test_a_run_says_between_repetitions_how_many_are_left(run):
    said = []
    run(progress=said.append, keys={"repetitions": 3})
    assert [line.split(",")[0] for line in said if "at the pace" in line] == [
        "Trials left: 2",
        "Trials left: 1",
    ]


def test_every_policy_gets_the_same_vms_on_an_emptied_cloud(run, apis, testbed, out, summary):
    apis.add("leftover", [TAG])
    apis.add("someone else's", [])
    children = psutil.Process().children()

    found = run(["nova-default", "minmax"])

    assert not found.failed
    assert [body["server"]["name"] for body in apis.requests] == ["noise", "../db"] * 2
    assert [*testbed.vms_seen, apis.names()] == [["someone else's"]] * 3
    assert psutil.Process().children() == children
    trial = found.trials[1]
    assert (trial.scheduler_settings, trial.telemetry_missing) == (f"# policy: {trial.policy}", False)
    assert trial.measurements["../db"].succeeded == 2940
    assert trial.placements[1].load_before["compute1"]["cpu"] == 0.05
    assert {sample.host for sample in found.host_load(trial)} == {"compute1", "compute2"}
    assert (out / "trials/02/raw/2-server.log").read_text() == SYSBENCH.read_text()
    assert "proves no difference" in summary()["answer"]


def test_a_failed_trial_is_kept_and_the_next_one_runs(run, apis, out):
    def refuse_in_the_first_trial(message):
        apis.refused = {"../db"} if message.startswith("Trial 1") else set()

    found = run(["nova-default", "minmax"], progress=refuse_in_the_first_trial)

    assert [trial.status for trial in found.trials] == ["failed", "complete"]
    assert found.failed[0].error == "../db: Nova did not start it: No valid host was found."
    assert "No valid host" in (out / "report.html").read_text()
    assert apis.names() == []


def test_ctrl_c_deletes_the_vms_and_keeps_the_finished_trial(run, apis, out):
    def interrupt(message):
        if message.startswith("Trial 2") and "measuring" in message:
            assert (out / "report.html").exists()  # of the first repetition
            os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores SIGINT
    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt, keys={"repetitions": 2})
    signal.signal(signal.SIGINT, previous)
    assert apis.names() == []
    assert [trial.status for trial in results.read(out).trials] == ["complete", "interrupted"]


def test_a_neighbour_that_ends_during_the_measurement_fails_the_trial(run, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    found = run(
        neighbour={"inside": f"cat '{gate}'"},
        server={"inside": f"echo done >'{gate}'; sleep 0.5; cat '{SYSBENCH}'"},
    )
    assert found.failed[0].error == "noise: its load ended early, with exit code 0: done"


def test_a_neighbour_whose_guest_died_fails_the_trial(run, fake_ssh):
    found = run(server={"inside": f"touch '{fake_ssh}.down'; cat '{SYSBENCH}'"})
    assert found.failed[0].error.endswith(": ssh to 127.0.0.1 exited with 255: No route to host")


def test_a_neighbour_that_telemetry_does_not_show_is_flagged(run):
    warnings = run(neighbour={"stresses": "cpu"}).trials[0].warnings
    assert warnings[0] == "noise hardly showed after the warm-up: cpu load of compute1 was 5%"


def test_load_that_does_not_settle_is_flagged(run, apis, monkeypatch):
    monkeypatch.setattr("weighbridge.campaign.settling._SETTLE_TIMEOUT_S", 0)
    apis.value = lambda host, measure, time: 0.9 if host == "compute2" and measure in ("cpu", "ram") else 0
    assert run().trials[0].warnings == ["load had not settled when it began: cpu load of compute2 was 90%"]


@pytest.mark.parametrize("stage", ["setup", "inside"])
def test_the_password_is_in_no_argument_message_or_result(run, fake_ssh, tmp_path, out, stage):
    said = []
    found = run(server={stage: f"echo $PASSWORD | tee '{tmp_path}/password'; false"}, progress=said.append)

    password = (tmp_path / "password").read_text().strip()
    assert len(password) == 32
    assert "[password]" in found.failed[0].error
    files = [fake_ssh.with_suffix(".arguments"), *filter(Path.is_file, out.rglob("*"))]
    assert password not in "".join([*said, *(file.read_text() for file in files)])


def test_earlier_results_are_never_overwritten(run, apis, out):
    out.mkdir()
    (out / "summary.json").write_text("earlier")
    with pytest.raises(InputError, match="earlier results"):
        run()
    assert ((out / "summary.json").read_text(), apis.requests) == ("earlier", [])


def test_a_missing_program_stops_the_run_before_it_makes_anything(run, apis, out):
    with pytest.raises(InputError, match="workload server needs no-such-program"):
        run(server={"prepare": "no-such-program $ADDRESS"})
    assert (out.exists(), apis.requests) == (False, [])
