import statistics
from itertools import islice
from types import SimpleNamespace

import pytest

from weighbridge import campaign
from weighbridge.campaign import plan, timing
from weighbridge.campaign.definition import Arrival

STANDARD = campaign.load("standard")


def arrivals(trial):
    return tuple((vm.name, vm.gap_s) for vm in (*trial.neighbours, *trial.measured))


def test_a_repetitions_arms_meet_the_same_arrivals_in_a_random_order():
    poisson = Arrival(order="shuffled", pattern="poisson", mean_gap_s=10)
    trials = plan.trials(STANDARD.model_copy(update={"arrival": poisson, "repetitions": 200}))
    repetitions = [trials[first : first + 3] for first in range(0, 600, 3)]
    for each in repetitions:
        assert sorted(trial.arm.name for trial in each) == sorted(STANDARD.arms)
        assert len(set(map(arrivals, each))) == 1
    assert {each[0].arm.name for each in repetitions} == set(STANDARD.arms)
    assert len({each[0].neighbours[0].name for each in repetitions}) == 12
    gaps = [gap for each in repetitions for _, gap in arrivals(each[0])]
    assert (statistics.mean(gaps), statistics.stdev(gaps)) == pytest.approx((10, 10), rel=0.1)


def test_the_plan_depends_on_the_seed_alone():
    assert plan.trials(STANDARD) == plan.trials(campaign.load("standard"))
    assert plan.trials(STANDARD) != plan.trials(STANDARD.model_copy(update={"seed": 3}))


def test_a_count_makes_numbered_vms():
    assert arrivals(plan.trials(campaign.load("burst"))[0]) == tuple((f"database-{n}", 0) for n in (1, 2, 3))


def test_the_description_has_only_what_is_left(cloud):
    whole = timing.describe(STANDARD, cloud, set(), False)
    assert whole.startswith("Campaign standard: 30 trials of 14 VMs, about ")
    title, left = timing.describe(STANDARD, cloud, set(range(1, 30)), False).splitlines()
    assert "1 trials" in title
    assert left == f"  repetition 10: {plan.trials(STANDARD)[-1].arm.name}"


def test_a_background_is_left_running_only_for_a_trial_of_its_repetition():
    due = list(plan.due(STANDARD, set(range(1, 31)) - {1, 3, 5}))
    assert [(each.leaves_background, each.is_last) for each in due] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_the_time_left_follows_the_pace_so_far(monkeypatch):
    monkeypatch.setattr(timing, "time", SimpleNamespace(monotonic=iter([0, 180, 600]).__next__))
    said = []
    repetitions = list(islice(timing.paced(list(plan.due(STANDARD, {1})), said.append), 3))
    assert [[each.number for each in trials] for trials in repetitions] == [[2, 3], [4, 5, 6], [7, 8, 9]]
    assert said == [
        "Trials left: 27, or about 41 min at the pace so far",
        "Trials left: 24, or about 48 min at the pace so far",
    ]
