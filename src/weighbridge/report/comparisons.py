"""Each arm against the baseline, over the repetitions in which both trials completed."""

import math
import statistics
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from weighbridge.campaign.definition import Request
from weighbridge.campaign.results import Results, Trial
from weighbridge.report import intervals, metrics
from weighbridge.report.intervals import Bound, Difference
from weighbridge.report.metrics import Metric
from weighbridge.report.verdicts import TRIFLE, Question


class Ratio(BaseModel):
    """The geometric mean of the pairs' ratios, with the interval of their logarithms."""

    value: float
    low: float | None
    high: float | None


class Side(BaseModel):
    mean: float  # over the paired trials
    worst_vm: float
    at_cap: bool  # then both are lower bounds


class Comparison(BaseModel):
    """Without a figure in every pair there is none at all: dropping a pair would drop a policy's worst."""

    policy: str
    baseline: str
    vm: str
    metric: str
    metric_name: str
    figure: str  # as the answer names it
    unit: str
    more_is_better: bool
    is_neighbour: bool
    is_control: bool  # a side has VMs that were forced onto hosts
    decides: bool  # whether the workload is judged by it
    pairs: int
    pair_ratios: list[float] = []  # by repetition, if there is a ratio
    ours: Side | None = None
    theirs: Side | None = None
    difference: Difference | None = None
    ratio: Ratio | None = None  # None also if any figure is 0
    bound: Bound | None = None  # what those two are, where a side is at the cap
    # Of this comparison alone: "better", "worse", "no detectable difference", or why there is none.
    verdict: str = "missing"


def complete(results: Results, arm: str) -> dict[int, Trial]:
    """Those that count, by repetition."""
    return {each.repetition: each for each in results.trials if each.policy == arm and results.counts(each)}


def with_questions(results: Results) -> Iterator[tuple[Comparison, Question]]:
    campaign = results.run.campaign
    baseline, *others = campaign.arms
    theirs = complete(results, baseline)
    forced = {arm.name for arm in campaign.policies if arm.hosts}
    known = [(each, metrics.of(results, each)) for each in (*campaign.measured, *campaign.neighbours)]
    for arm in others:
        ours = complete(results, arm)
        sides = [[side[n] for n in ours if n in theirs] for side in (ours, theirs)]
        for request, own in known:
            is_neighbour = request in campaign.neighbours
            for metric in own:
                asked = question(
                    arm, baseline, metric, *((trials, request) for trials in sides), is_neighbour=is_neighbour
                )
                found = Comparison(
                    policy=arm,
                    baseline=baseline,
                    vm=request.name,
                    metric=metric.key,
                    metric_name=metric.name,
                    figure=asked.figure,
                    unit=metric.unit,
                    more_is_better=metric.more_is_better,
                    is_neighbour=is_neighbour,
                    is_control=bool(forced & {arm, baseline}),
                    decides=not is_neighbour and metric.key == campaign.workloads[request.workload].judged_by,
                    pairs=len(sides[0]),
                )
                if asked.ours:
                    found.ours, found.theirs = (_side(metric, trials, request) for trials in sides)
                    _fill_in(found, asked)
                yield found, asked


def question(
    policy: str, baseline: str, metric: Metric, *sides: tuple[Sequence[Trial], Request], is_neighbour: bool
) -> Question:
    """`sides` are the policy's trials and the baseline's. If any lacks the figure, it has no values."""
    values = [[metric.value(trial, request) for trial in trials] for trials, request in sides]
    is_whole = all(side and None not in side for side in values)
    ours, theirs = ([value for value in side if value is not None and is_whole] for side in values)
    name = sides[0][1].name
    return Question(
        policy,
        baseline,
        f"neighbour {name}'s {metric.name}" if is_neighbour else f"{name} {metric.name}",
        metric.more_is_better,
        ours,
        theirs,
        unit=metric.unit and f" {metric.unit}",
        bound=intervals.bound(*(metric.is_at_cap(*side) for side in sides)),
        is_bystander=is_neighbour,
        may_jump=True,
    )


def _side(metric: Metric, trials: Sequence[Trial], request: Request) -> Side:
    by_trial = [metric.vms(trial, request) or [] for trial in trials]
    worst = min if metric.more_is_better else max
    return Side(
        mean=statistics.fmean(map(metric.of_group, by_trial)),
        worst_vm=worst(map(worst, by_trial)),
        at_cap=metric.is_at_cap(trials, request),
    )


def _fill_in(found: Comparison, asked: Question) -> None:
    found.difference, tested = asked.estimates[0].interval(), asked.estimates[-1].interval()
    found.bound = asked.bound
    if asked.is_ratio:
        low, high = (None if end is None else intervals.exp(end) for end in (tested.low, tested.high))
        found.ratio = Ratio(value=intervals.exp(tested.mean), low=low, high=high)
        logs = (
            math.log(ours) - math.log(theirs) for ours, theirs in zip(asked.ours, asked.theirs, strict=True)
        )
        found.pair_ratios = list(map(intervals.exp, logs))
    if found.pairs == 1:
        found.verdict = "one pair"
    elif not (found.decides or asked.bound) and abs(asked.gain) < TRIFLE:
        found.verdict = "no difference to speak of" if tested.is_clear else "no detectable difference"
    elif asked.has_spread and tested.is_clear and intervals.keeps_its_sign(tested.mean, asked.bound):
        found.verdict = "better" if (tested.mean > 0) == asked.more_is_better else "worse"
    elif asked.bound:
        found.verdict = "at the cap"
    else:
        leaves_out_zero = (tested.low or 0) > 0 or (tested.high or 0) < 0
        found.verdict = "no spread" if leaves_out_zero else "no detectable difference"
