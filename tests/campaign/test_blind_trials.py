"""Trials whose policy had no load to go by, against the fakes of conftest.py."""

import pytest

from weighbridge.campaign.results import has_gaps

TWO = ["nova-default", "minmax"]
WHOLE = {"cpu": 0.1, "ram": 0.1, "disk": 0.1, "net": 0.1}


def attempts(testbed):
    return sorted(policy for policy, _ in testbed.policies)


def test_it_is_repeated_at_once_and_the_repeat_counts(run, apis, testbed, summary):
    def mend(message):
        apis.prometheus_is_up |= "does not count" in message

    apis.prometheus_is_up = False
    assert not run(TWO, progress=mend).failed
    assert attempts(testbed) == ["minmax", "minmax", "nova-default"]
    assert summary()["comparisons"][0]["pairs"] == 1
    assert any("(minmax) ran again" in line for line in summary()["problems"])


def test_it_is_not_repeated_for_ever_and_is_left_out_until_a_resume(run, apis, testbed, out, summary):
    apis.prometheus_is_up = False
    (blind,) = run(TWO).failed
    assert (blind.policy, blind.status, len(testbed.policies)) == ("minmax", "complete", 3)
    assert "HTTP 503" in blind.warnings[0]
    assert (summary()["comparisons"][0]["ratio"], summary()["left_out"]) == (None, [blind.number])
    assert "telemetry missing: left out" in (out / "report.html").read_text()

    apis.prometheus_is_up = True
    assert not run(TWO, resume=True).failed
    assert (attempts(testbed).count("nova-default"), summary()["comparisons"][0]["pairs"]) == (1, 1)


def test_a_gap_after_the_placements_leaves_the_trial_in(run, apis, testbed):
    def stop(message):
        apis.prometheus_is_up &= "measuring" not in message

    found = run(progress=stop)
    assert (found.trials[0].telemetry_missing, found.failed, len(testbed.policies)) == (True, [], 1)


@pytest.mark.parametrize(("load", "is_blind"), [(WHOLE, False), (dict.fromkeys(WHOLE), True)])
def test_the_schedulers_own_record_counts_where_prometheus_answers_the_kit(run, testbed, load, is_blind):
    testbed.records = [{"time": 1, "candidates": [{"host": "compute1", "load": load}]}]
    assert bool(run().failed) == is_blind


def test_a_trial_waits_for_telemetry_before_it_places(run, apis, testbed):
    def mend(message):
        apis.prometheus_is_up |= "waiting up to" in message

    apis.prometheus_is_up = False
    assert not run(progress=mend).failed
    assert len(testbed.policies) == 1


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({}, {}, False),
        ({}, dict.fromkeys(WHOLE), True),
        ({}, {"disk": None}, True),
        ({"cpu": None}, {"cpu": None}, True),
        ({"net": None}, {"net": None}, False),
    ],
)
def test_which_unknown_loads_blind_a_policy(first, second, expected):
    assert has_gaps({"a": WHOLE | first, "b": WHOLE | second}) == expected
