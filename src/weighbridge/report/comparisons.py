"""Each arm against the baseline, over the repetitions in which both trials completed."""

import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from weighbridge.campaign.definition import Request
from weighbridge.campaign.results import Results, Run, Trial
from weighbridge.report.intervals import Difference, paired
from weighbridge.workloads import unixbench


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    more_is_better: bool
    of_vm: Callable[[Trial, str], float | None]
    of_group: Callable[[Sequence[float]], float]

    def vms(self, trial: Trial, request: Request) -> list[float] | None:
        """None if any VM lacks the figure, since the others' would flatter the trial."""
        values = [value for vm in request.vms if (value := self.of_vm(trial, vm)) is not None]
        return values if len(values) == request.count else None

    def value(self, trial: Trial, request: Request) -> float | None:
        values = self.vms(trial, request)
        return self.of_group(values) if values else None


THROUGHPUT = Metric(
    "throughput", "throughput", True, lambda t, vm: t.measurements[vm].throughput, statistics.fmean
)
# Percentiles cannot be averaged into the group's, so its slowest VM stands for it.
P95 = Metric("p95_ms", "p95 latency", False, lambda t, vm: t.measurements[vm].p95_ms, max)


def metrics(results: Results) -> list[Metric]:
    """The two of every workload, and one for each kind of UnixBench score."""
    kinds = {
        _kind(score): score for t in results.trials for scores in t.unixbench.values() for score in scores
    }
    return [THROUGHPUT, P95, *(_index(results.run, score) for score in kinds.values())]


def _kind(score: unixbench.Score) -> tuple[object, ...]:
    return score.category, score.copies, *sorted(score.tests)  # only scores over the same tests compare


def _index(run: Run, like: unixbench.Score) -> Metric:
    def of_vm(trial: Trial, vm: str) -> float | None:
        return next((s.index for s in trial.unixbench.get(vm, []) if _kind(s) == _kind(like)), None)

    partial = f" over {len(like.tests)} tests" if like.partial else ""
    name = (
        f"{like.category} index{partial}, {like.copies or 1} at once ({unixbench.label(run.unixbench or '')})"
    )
    return Metric(name, name, True, of_vm, statistics.fmean)


class Ratio(BaseModel):
    """The geometric mean of the pairs' ratios, with the interval of their logarithms."""

    value: float
    low: float | None
    high: float | None


class Side(BaseModel):
    mean: float  # over the paired trials
    worst_vm: float


class Comparison(BaseModel):
    """Without a figure in every pair there is none at all: dropping a pair would drop a policy's worst."""

    policy: str
    baseline: str
    vm: str
    metric: str
    metric_name: str
    decides: bool  # whether the workload is judged by it
    pairs: int
    ours: Side | None = None
    theirs: Side | None = None
    difference: Difference | None = None
    ratio: Ratio | None = None  # None also if any figure is 0
    verdict: str = "missing"  # or "better", "worse", "no detectable difference", "one pair"


def complete(results: Results, arm: str) -> dict[int, Trial]:
    """By repetition."""
    return {t.repetition: t for t in results.trials if (t.policy, t.status) == (arm, "complete")}


def compare(results: Results) -> Iterator[Comparison]:
    campaign = results.run.campaign
    baseline, *others = campaign.arms
    theirs, known = complete(results, baseline), metrics(results)
    for arm in others:
        pairs = [(trial, theirs[n]) for n, trial in complete(results, arm).items() if n in theirs]
        for request in campaign.measured:
            for metric in known:
                found = Comparison(
                    policy=arm,
                    baseline=baseline,
                    vm=request.name,
                    metric=metric.key,
                    metric_name=metric.name,
                    decides=metric.key == campaign.workloads[request.workload].judged_by,
                    pairs=len(pairs),
                )
                _fill_in(
                    found, metric, [[metric.vms(trial, request) or [] for trial in pair] for pair in pairs]
                )
                yield found


def _fill_in(found: Comparison, metric: Metric, pairs: list[list[list[float]]]) -> None:
    if not pairs or not all(ours and theirs for ours, theirs in pairs):
        return
    sides = list(zip(*pairs, strict=True))
    ours, theirs = ([metric.of_group(vms) for vms in side] for side in sides)
    worst = min if metric.more_is_better else max
    found.ours, found.theirs = (
        Side(mean=statistics.fmean(values), worst_vm=worst(map(worst, side)))
        for values, side in zip((ours, theirs), sides, strict=True)
    )
    tested = found.difference = paired(ours, theirs)
    if min(*ours, *theirs) > 0:
        tested = paired(list(map(math.log, ours)), list(map(math.log, theirs)))
        low, high = (None if end is None else math.exp(end) for end in (tested.low, tested.high))
        found.ratio = Ratio(value=math.exp(tested.mean), low=low, high=high)
    if len(pairs) == 1:
        found.verdict = "one pair"
    elif tested.is_clear:
        found.verdict = "better" if (tested.mean > 0) == metric.more_is_better else "worse"
    else:
        found.verdict = "no detectable difference"
