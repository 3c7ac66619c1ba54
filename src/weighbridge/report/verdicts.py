"""What a run may claim, when all of its comparisons are judged together."""

import bisect
import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from pydantic import BaseModel

from weighbridge.report import intervals
from weighbridge.report.intervals import Bound, Estimate

# The share of runs with a false claim. It is below the 5 % that is promised, since no figure is quite normal.
RISK = 0.04
_BYSTANDERS_RISK = 0.005  # a share of their own, so that watching them costs the other figures no power
TRIFLE = 0.02  # of a figure that judges no workload, which may be so steady that a count's rounding shows
LEAST_REPETITIONS = 3  # two agree by chance too often, where a VM either meets a neighbour or does not
_FEW_REPETITIONS = 5  # these may agree by chance too, in one of several comparisons
MOST_REPETITIONS = 1000
_POWER = 0.8  # a run "could have seen" a difference that it would find four times in five
_WORTH_SETTLING = 0.1  # of the baseline's figure

Verdict = Literal[
    "better", "worse", "cannot tell", "no detectable loss", "too short", "no spread", "at the cap", "missing"
]


@dataclass(frozen=True)
class Question:
    """Does the policy's figure differ from the baseline's? With no values, the figure is missing."""

    policy: str
    baseline: str
    figure: str
    more_is_better: bool
    ours: Sequence[float]
    theirs: Sequence[float]
    is_paired: bool = True
    by_ratio: bool = True  # unless a value is 0
    unit: str = ""  # of a difference
    bound: Bound | None = None
    proviso: str = ""  # what must be said in one breath with "better"
    is_bystander: bool = False  # then only a loss is looked for
    may_jump: bool = False  # between two levels, as when a VM either meets a neighbour or does not

    @cached_property
    def is_ratio(self) -> bool:
        return self.by_ratio and min([*self.ours, *self.theirs], default=0) > 0

    @cached_property
    def estimates(self) -> list[Estimate]:
        """Of the difference, and then of the ratio's logarithm if there is one. The last is judged."""
        estimate = intervals.of_pairs if self.is_paired else intervals.of_groups
        scales = (float, math.log) if self.is_ratio else (float,)
        return [estimate(list(map(each, self.ours)), list(map(each, self.theirs))) for each in scales]

    @property
    def has_spread(self) -> bool:
        """Rounded figures may agree in every repetition, which says nothing of chance."""
        return bool(self.ours) and all(each.has_spread for each in self.estimates)

    @property
    def gain(self) -> float:
        """As a share of the baseline's figure, and below 0 for a loss."""
        mean, baseline = self.estimates[-1].mean, abs(statistics.fmean(self.theirs))
        if self.is_ratio:
            change = intervals.exp(mean) - 1
        else:
            change = mean / baseline if baseline else mean and math.copysign(math.inf, mean)
        return change if self.more_is_better else -change

    @property
    def kind(self) -> tuple[str, str, bool]:
        return self.baseline, self.figure, self.is_ratio

    def shown(self, value: float) -> float:
        return intervals.exp(value) if self.is_ratio else value


class Finding(BaseModel):
    """Sizes are ratios or differences, as `is_ratio` says."""

    policy: str
    baseline: str
    figure: str
    verdict: Verdict
    repetitions: int
    least_repetitions: int = LEAST_REPETITIONS  # for a verdict
    is_bystander: bool = False
    is_ratio: bool
    unit: str
    bound: Bound | None
    proviso: str
    size: float | None = None
    low: float | None = None  # wider than at 95 %, so that all of a run's intervals hold together
    high: float | None = None
    could_have_seen: float | None = None
    to_settle: float | None = None  # a size, and the repetitions that would show it
    repetitions_to_settle: int | None = None  # None also for more than MOST_REPETITIONS

    @property
    def is_claim(self) -> bool:
        return self.verdict in ("better", "worse")


@dataclass(frozen=True)
class _Family:
    """Comparisons that share a risk."""

    tested: list[Question]
    risk: float  # of each one's two-sided interval
    least_repetitions: int  # for those that may jump


def judge(questions: Sequence[Question]) -> list[Finding]:
    """Bonferroni's rule: the risk is shared out evenly, which holds however the comparisons are related."""
    families = {
        is_bystander: _family([each for each in questions if each.is_bystander == is_bystander], risk)
        # Only one end of a bystander's interval can make a claim, so it may miss twice as often.
        for is_bystander, risk in ((False, RISK), (True, 2 * _BYSTANDERS_RISK))
    }
    return [_finding(each, families[each.is_bystander]) for each in questions]


def _family(questions: Sequence[Question], risk: float) -> _Family:
    """A figure with two levels jumps the same way in all of n pairs with a chance of up to 2 / 4^n.

    That looks just like a steady difference, so the more figures are judged, the more repetitions it takes.
    """
    tested = [each for each in questions if each.has_spread]
    figures = len({each.figure for each in questions if each.has_spread or len(each.ours) == 1})
    least = next(count for count in itertools.count(LEAST_REPETITIONS) if figures * 2 / 4**count <= risk)
    return _Family(tested, risk / max(1, len(tested)), least)


def _cautious(question: Question, tested: Sequence[Question]) -> Estimate:
    """In a short run, no policy's figure is taken to be steadier than the median policy's."""
    own = question.estimates[-1]
    if own.count > _FEW_REPETITIONS or not question.has_spread:
        return own
    peers = [each.estimates[-1].over(own.count).error for each in tested if each.kind == question.kind]
    return replace(own, error=max(own.error, statistics.median(peers)))


def _finding(question: Question, family: _Family) -> Finding:
    found = Finding(
        **{
            key: getattr(question, key)
            for key in ("policy", "baseline", "figure", "unit", "bound", "proviso", "is_bystander")
        },
        verdict="missing",
        repetitions=min(len(question.ours), len(question.theirs)),
        least_repetitions=family.least_repetitions if question.may_jump else LEAST_REPETITIONS,
        is_ratio=question.is_ratio,
    )
    if not found.repetitions:
        return found
    estimate, risk = _cautious(question, family.tested), family.risk
    is_short = estimate.count < found.least_repetitions
    found.size = question.shown(estimate.mean)
    found.verdict = "too short" if is_short else _verdict(question, estimate, risk)
    if question.has_spread and not is_short:
        found.low, found.high = (
            question.shown(estimate.mean + way * estimate.reach(risk)) for way in (-1, 1)
        )
    if found.verdict == "cannot tell":
        found.could_have_seen = question.shown(_visible(estimate, risk))
    if found.verdict in ("cannot tell", "too short") and question.has_spread and not question.bound:
        size = _size_to_settle(question, estimate, risk, is_short)
        found.to_settle = question.shown(size)
        found.repetitions_to_settle = _repetitions(estimate, size, risk, found.least_repetitions)
    return found


def _verdict(question: Question, estimate: Estimate, risk: float) -> Verdict:
    is_clear = question.has_spread and abs(estimate.mean) > estimate.reach(risk)
    if question.is_bystander:
        is_loss = question.gain <= -TRIFLE
        if is_loss and not question.has_spread:
            return "no spread"
        return "worse" if is_loss and is_clear else "no detectable loss"
    if is_clear and intervals.keeps_its_sign(estimate.mean, question.bound):
        return "better" if (estimate.mean > 0) == question.more_is_better else "worse"
    if question.bound:
        return "at the cap"
    return "cannot tell" if question.has_spread else "no spread"


def _visible(estimate: Estimate, risk: float) -> float:
    return estimate.reach(risk) + estimate.reach(2 * (1 - _POWER))


def _size_to_settle(question: Question, estimate: Estimate, risk: float, is_short: bool) -> float:
    """What was measured, if that is worth knowing; a run that could see that much is asked for more."""
    baseline = abs(statistics.fmean(question.theirs))
    worth = math.log1p(_WORTH_SETTLING) if question.is_ratio else _WORTH_SETTLING * baseline
    size, visible = max(abs(estimate.mean), worth), _visible(estimate, risk)
    if size and (size < visible or is_short):
        return size
    return max(abs(estimate.mean), visible / 2)


def _repetitions(estimate: Estimate, size: float, risk: float, least: int) -> int | None:
    counts = range(max(least, estimate.count + 1), MOST_REPETITIONS + 1)
    at = bisect.bisect(counts, False, key=lambda count: _visible(estimate.over(count), risk) <= size)
    return counts[at] if at < len(counts) else None
