"""Against the fakes of conftest.py: the jobs really run, but on this machine."""

import json
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from weighbridge.admission import calibration, definition, live, results
from weighbridge.campaign import outages
from weighbridge.errors import WeighbridgeError
from weighbridge.report import admission as report

REQUESTS = """request,submit_s,deadline_s,length,budget,input_mb,output_mb
<a>,0,60,7,1,0.1,0.1
b,0.1,60,9,1,,
c,0.2,60,5,0,,
"""
TWO = ["nova-default", "minmax"]
CALIBRATED = {"calibrate": True}


@pytest.fixture
def admit(cloud, testbed, fake_ssh, tmp_path, out, monkeypatch):
    monkeypatch.setattr("weighbridge.campaign.telemetry.Telemetry.lag_s", 0)
    monkeypatch.setattr("weighbridge.admission.rented_vm._ASK_EVERY_S", 0)

    def run(
        job=f"echo $LENGTH >>{tmp_path}/ran",
        policies=("minmax",),
        progress=lambda text: None,
        keys=(),
        live_keys=(),
        **options,
    ):
        (tmp_path / "requests.csv").write_text(REQUESTS)
        file = {
            "format": 1,
            "kind": "admission",
            "algorithms": ["ProfRS"],
            "offers": [{"name": "small", "speed": 10, "price_per_h": 1, "startup_s": 1}],
            "requests": {"file": "requests.csv"},
            "live": {"job": job, "policies": policies, **dict(live_keys)},
            **dict(keys),
        }
        (tmp_path / "mine.yml").write_text(json.dumps(file))
        loaded = definition.load(tmp_path / "mine.yml")
        return live.run(loaded, cloud, testbed, out, progress, just_proven=True, **options)

    return run


def test_accepted_jobs_run_in_turn_and_the_report_sets_plans_against_them(admit, apis, tmp_path, out):
    [trial] = (found := admit()).run.trials
    assert (trial.error, trial.figures.accepted, trial.figures.missed, trial.figures.rent) == (None, 2, 0, 1)
    assert (tmp_path / "ran").read_text().split() == ["7", "9"]
    assert (len(apis.requests), apis.servers) == (1, {})
    report.build(found)
    page = (out / "report.html").read_text()
    assert ("Actual finish" in page, "&lt;a&gt;" in page, "<a>" in page) == (True, True, False)


def test_a_failed_boot_leads_to_a_new_plan(admit, apis):
    apis.refused = {"vm1"}
    [trial] = admit().run.trials
    assert "No valid host" in trial.books.leases["vm1"].fault
    assert (trial.books.jobs["<a>"].vm, trial.figures.missed, trial.figures.rent) == ("vm2", 0, 1)


def test_a_job_that_loses_every_vm_is_paid_back(admit, apis):
    [trial] = admit(job="echo no memory; exit 3").run.trials
    assert (trial.error, trial.figures.missed, trial.figures.penalties) == (None, 2, 2)
    assert trial.books.jobs["<a>"].why_not == "it lost 3 VMs"
    assert "exited with 3: no memory" in trial.warnings[0]
    assert apis.servers == {}


def test_an_interrupted_run_leaves_no_vm_and_is_resumed(admit, apis, testbed, out, once):
    with pytest.raises(KeyboardInterrupt):
        admit(policies=TWO, progress=once(2, "is ready"))
    assert apis.servers == {}
    assert report.build(results.read(out)).problems == ["Only 1 of 2 trials have run."]
    found = admit(policies=TWO, resume=True)
    assert ([each.number for each in found.run.trials], len(testbed.policies)) == ([1, 2], 3)
    assert "from Nova's usual scheduler nova-default" in report.build(found).answer


def test_an_outage_stops_the_run_and_counts_against_no_policy(admit, apis, out, monkeypatch, once):
    monkeypatch.setattr(outages, "PATIENCE_S", 0)
    with pytest.raises(WeighbridgeError, match=r"Trial 2 of 2.*compute2 is down.*\n.*add --resume"):
        admit(policies=TWO, progress=once(2, "setting the policy", lambda: apis.down.add("compute2")))
    assert ([each.number for each in results.read(out).run.trials], apis.servers) == ([1], {})

    apis.down.clear()
    assert [each.error for each in admit(policies=TWO, resume=True).run.trials] == [None, None]


def test_a_trial_whose_policy_placed_blind_is_repeated_and_meanwhile_left_out(admit, apis, testbed):
    apis.prometheus_is_up = False
    found = report.build(admit(policies=TWO))
    assert sorted(policy for policy, _ in testbed.policies) == ["minmax", "minmax", "nova-default"]
    assert ([each.arm for each in found.points], found.comparisons) == (["nova-default"], [])
    assert "(minmax) is left out" in found.problems[0]

    apis.prometheus_is_up = True
    found = report.build(results.read(admit(policies=TWO, resume=True).folder))
    assert (len(testbed.policies), len(found.comparisons)) == (4, 1)
    assert any("it ran again" in line for line in found.problems)


def test_every_trial_of_a_calibrated_run_does_the_same_work_even_when_resumed(
    admit, apis, tmp_path, out, monkeypatch, once
):
    def fake_timer(rate):
        monkeypatch.setattr(calibration, "_median_s", lambda guests, script, length, log: length / rate)

    offers = [{"name": "small", "speed": 10, "price_per_h": 1, "startup_s": 30}]
    options = {"policies": TWO, "live_keys": CALIBRATED, "keys": {"offers": offers, "repetitions": 2}}
    options["keys"]["requests"] = {"file": "requests.csv", "count": 2}
    fake_timer(1005)
    with pytest.raises(KeyboardInterrupt):
        admit(progress=once(2), **options)
    fake_timer(50)
    found = admit(resume=True, **options)
    assert (tmp_path / "ran").read_text().split() == ["704", "905"] * 4
    assert (found.run.calibration.hosts, apis.servers) == (["compute1", "compute2"], {})
    assert [each.differences["profit"].pairs for each in report.build(found).comparisons] == [2]
    assert "Calibrated on compute1, compute2" in (out / "report.html").read_text()


def test_a_job_that_fails_in_calibration_is_named_and_leaves_no_vm(admit, apis):
    with pytest.raises(WeighbridgeError, match="could not be calibrated: its job exited with 3: no memory"):
        admit(job="echo no memory; exit 3", live_keys=CALIBRATED)
    assert apis.servers == {}


def test_guests_that_start_slowly_stretch_the_clock_and_the_work_alike(admit, monkeypatch):
    monkeypatch.setattr(calibration, "_median_s", lambda guests, script, length, log: length / 1000)
    monkeypatch.setattr(calibration, "time", SimpleNamespace(monotonic=iter([0, 3.5]).__next__))
    run = admit(live_keys=CALIBRATED).run
    assert (run.calibration.stretch, run.calibration.work) == (3, pytest.approx(300))
    assert (run.trials[0].figures.accepted, run.trials[0].figures.missed) == (2, 0)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_repetitions_arms_meet_the_same_neighbours_even_when_resumed(admit, apis, out, is_stopped, once):
    neighbours = [{"name": "other", "flavor": "small", "workload": "idle"}]
    keys = {"background": "shared", "warmup_s": 0, "neighbours": neighbours}
    options = {"policies": TWO, "live_keys": keys}
    with suppress(KeyboardInterrupt):
        admit(progress=once(2) if is_stopped else lambda text: None, **options)
    assert apis.servers == {}
    found = admit(resume=True, **options)
    asked = [each["server"].get("host") for each in apis.requests if each["server"]["name"] == "other"]
    assert asked == [None, "compute1"][: 1 + is_stopped]
    assert [(each.error, each.neighbours) for each in found.run.trials] == [(None, {"other": "compute1"})] * 2
    report.build(found)
    assert "on the same hosts for every arm" in (out / "report.html").read_text()


def test_a_slow_answer_from_nova_holds_up_no_other_vm(admit, apis, tmp_path, monkeypatch):
    def answer_once_the_first_job_has_run(method, path, query, body):
        if body and body.get("server", {}).get("name") == "vm2":
            waited.append(any(time.sleep(0.05) or (tmp_path / "ran").exists() for _ in range(400)))
        return answer(method, path, query, body)

    answer, waited = apis.answer, []
    monkeypatch.setattr(apis, "answer", answer_once_the_first_job_has_run)
    (tmp_path / "two.csv").write_text("submit_s,deadline_s,length,budget\n0,20,100,1\n0,20,100,1\n")
    [trial] = admit(keys={"requests": {"file": "two.csv"}}).run.trials
    assert (trial.figures.vms, waited) == (2, [True])
