"""A report says what was measured on what, and which question that answers."""

import json

import pytest

from weighbridge.cli.report import report
from weighbridge.report import charts, launches, placements, two_runs
from weighbridge.report.summary import summarise

GAIN = (4, 8, 5, 9, 4, 8.8)
FORCED = {"name": "forced", "policy": "nova-default", "hosts": {"database": "compute1"}}


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("hardware", "hardware"),
        ("kvm", "KVM guests"),
        ("container", "container guests"),
        ("emulated", "emulated guests"),
    ],
)
def test_every_form_names_the_kind_of_guest(invented, capsys, kind, words):
    report(folder := invented(4, 6, measured_on=kind).folder)
    for text in capsys.readouterr().out, (folder / "report.html").read_text():
        assert f"Measured on {words}" in text
    assert json.loads((folder / "summary.json").read_text())["measured_on"] == kind
    for name in "vms.csv", "comparisons.csv":
        assert {line.split(",")[-1] for line in (folder / name).read_text().splitlines()} == {
            "measured_on",
            kind,
        }


@pytest.mark.parametrize(
    ("second", "opening"),
    [
        (
            {"measured_on": "container"},
            "These runs are not alike: the first was measured on emulated guests "
            "and the second on container guests",
        ),
        (
            {"background": "shared"},
            "The runs ask different questions: in the first each policy placed every VM",
        ),
        ({}, "So short a run proves no difference from the first run"),
    ],
)
def test_two_runs_of_different_kinds_say_so_first(invented, second, opening):
    assert two_runs.compare(
        invented(*GAIN, name="a"), invented(*GAIN, name="b", **second)
    ).headline.startswith(opening)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "if a policy places every VM."),
        ({"background": "shared"}, "for the next VMs, on a cloud that nova-default has filled."),
        ({"policies": ["nova-default", FORCED]}, "This run is a control: forced had VMs forced onto hosts"),
        ({"policies": ["nova-default", "minmax", FORCED]}, "every VM. As a control, forced had VMs"),
    ],
)
def test_the_question_is_stated(invented, capsys, keys, words):
    report(folder := invented(4, 6, **keys).folder)
    for text in " ".join(capsys.readouterr().out.split()), (folder / "report.html").read_text():
        assert words in text


def test_a_forced_placements_gain_is_not_a_policys(invented):
    found = summarise(invented(*GAIN, policies=["nova-default", FORCED]))
    assert found.headline.startswith(
        "With VMs forced onto hosts as a control: against nova-default, forced is better"
    )


def test_shared_neighbours_are_launched_once_and_by_no_arm(invented):
    found = summarise(invented(*GAIN, background="shared"))
    assert [(each.requests, each.slowest_s) for each in found.launches.values()] == [(6, 2), (6, 2)]
    assert (found.background_launches.requests, found.background_launches.median_s) == (9, 9)


def test_they_are_on_their_hosts_but_do_not_arrive_in_the_trial(invented):
    results = invented(4, 6, background="shared")
    drawn = charts.host_load(results, results.trials[0])
    assert drawn.arrivals == {"compute1": [(47.5, "database")], "compute2": [(60, "web")], "compute3": []}
    assert drawn.window == (85, 100)
    assert drawn.lines["compute1"]["cpu"].count("M") == 2  # load is unknown at 50 s
    met = placements.meetings(results, results.run.campaign.measured[0])[1, "nova-default"]
    assert (met.figure, [(host, [chip.name for chip in chips]) for host, chips in met.hosts]) == (
        "4.00",
        [("compute1", ["batch"])],
    )


def test_they_never_make_a_trial_blind(invented):
    results = invented(4, 6, background="shared")
    trial = results.trials[1]
    trial.telemetry_missing, trial.warnings = True, ["load was unknown later"]
    assert results.is_blind(trial)
    for each in trial.own_placements:
        each.load_before = {"compute1": {"cpu": 0.1}}
    assert not results.is_blind(trial)


def test_a_background_that_was_placed_again_is_told_apart(invented):
    results = invented(*GAIN, background="shared")
    assert summarise(results).problems == []
    results.trials[3].placements[0].host = "compute3"
    (problem,) = summarise(results).problems
    assert problem.startswith("The trials of repetition 2 did not meet the same background")


def test_phases_are_averaged_by_arm(invented):
    assert launches.phases(invented(*GAIN)) == {"launch": {"nova-default": 6, "minmax": 7}}
