"""Chooses a policy on the first half of the history, and judges it on the second."""

import bisect
import functools
import itertools
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from nova_loadaware import policies
from nova_loadaware.policies import Definition
from weighbridge import policy_files
from weighbridge.advice import candidates, trials
from weighbridge.advice.candidates import Candidate
from weighbridge.advice.record import Advice, History, Reason, Recommendation, Score, Verdict
from weighbridge.errors import InputError
from weighbridge.policy_files import AS_RUN, name_of
from weighbridge.replay import workers
from weighbridge.replay.arms import Arm
from weighbridge.replay.workers import Progress, Task, Workers
from weighbridge.report.intervals import paired
from weighbridge.scenario import Scenario

LEAST_SAMPLES = 48
LEAST_PLACED = 8
LEAST_PLACED_EARLY = 4
LEAST_POINTS = 0.05  # of overloaded host time: about 20 minutes a month on each host
LEAST_GAIN = 0.15
CONFIDENCE = 0.99
TIMES_LUCK = 2
RECORDED_THRESHOLD = 0.9
TUNING_REPETITIONS, REPORTING_REPETITIONS, SHRINKING_REPETITIONS = 3, 10, 3
_AS_GOOD = 1.1
_VERDICTS: dict[Reason, Verdict] = {
    "gain": "switch",
    "few samples": "too little history",
    "few VMs": "too little history",
}


def advise(
    sources: Sequence[str | Scenario],
    hands: Workers,
    *,
    baseline: str = "nova-default",
    stated: Sequence[str] = candidates.USUAL,
    threshold: float | None = None,
    seed: int = 0,
    stage: Callable[[str], Progress] = lambda title: lambda share: None,
) -> tuple[Advice, Definition | None]:
    """Also returns the policy to deploy, if there is one."""
    present = policies.parse(policy_files.load(baseline)).definition
    histories = _all(hands, [Task(source, 0, trials.survey) for source in sources], stage("Reading"))
    is_recorded = any(each.is_recorded for each in histories)
    study = _Study(
        sources, histories, hands, stage, threshold or (RECORDED_THRESHOLD if is_recorded else 1), seed
    )
    found = Advice(
        verdict="change nothing",
        reason="no overload",
        hosts=sum({each.cloud: each.hosts for each in histories}.values()),
        baseline=present.name,
        threshold=study.threshold,
        seed=seed,
        histories=histories,
        versions=workers.versions(),
    )
    best = study.carry_out(found, present, stated)
    found.verdict = _VERDICTS.get(found.reason, "change nothing")
    found.warnings = list(study.warnings.values())
    if best is None:
        return found, None
    found.recommendation = Recommendation(policy=best.policy, options=best.options)
    found.policy_file = candidates.as_file(best.definition)
    return found, best.definition


def _all(hands: Workers, tasks: Sequence[Task], progress: Progress) -> list[Any]:
    results = {}
    for number, result in hands.each(tasks, progress):
        if isinstance(result, InputError):
            raise result
        results[number] = result
    return [results[number] for number in range(len(tasks))]


def _mean(scores: Sequence[Score], weights: Sequence[float] | None = None) -> Score:
    return Score(
        **{
            key: statistics.fmean([getattr(each, key) for each in scores], weights)
            for key in Score.model_fields
        }
    )


def _overloads(scores: Sequence[Score]) -> list[float]:
    return [each.overloaded_host_time_pct for each in scores]


@dataclass
class _Study:
    sources: Sequence[str | Scenario]
    histories: list[History]
    hands: Workers
    stage: Callable[[str], Progress]
    threshold: float
    seed: int
    warnings: dict[str, str] = field(default_factory=dict)

    def carry_out(self, found: Advice, present: Definition, stated: Sequence[str]) -> Candidate | None:
        """Fills `found` in, and stops at the first reason to change nothing."""
        histories = self.histories
        if min(each.samples for each in histories) < LEAST_SAMPLES:
            found.reason = "few samples"
            return None
        seeds = range(self.seed, self.seed + REPORTING_REPETITIONS)
        [today] = self._scores("Replaying today's policy", [present], seeds, "second")
        if all(each.is_recorded for each in histories):
            [[found.reported[AS_RUN]]] = self._scores(
                "Replaying what happened", [AS_RUN], seeds[:1], "second"
            )
        usual = found.reported[present.name] = _mean(today)
        found.luck_points = statistics.stdev(_overloads(today))
        if usual.overloaded_host_time_pct < LEAST_POINTS:
            return None
        span_s = min(each.duration_s for each in histories) / 2
        tried = candidates.tuned(stated, present, any(each.has_hints for each in histories), span_s)
        # Where few VMs are placed, only moves can be judged.
        is_settled = any(
            each.placed < LEAST_PLACED or each.placed_early < LEAST_PLACED_EARLY for each in histories
        )
        tried = [
            each
            for each in tried
            if each.definition.name != present.name and (each.rebalances or not is_settled)
        ]
        best = self._compare(found, present, tried, today, seeds) if tried else None
        if not best:
            found.reason = "few VMs" if is_settled else found.reason
            return None
        found.hosts_freed = self._hosts_freed(best.definition, usual, seeds[:SHRINKING_REPETITIONS])
        return best

    def _compare(
        self,
        found: Advice,
        present: Definition,
        tried: Sequence[Candidate],
        today: Sequence[Score],
        seeds: range,
    ) -> Candidate | None:
        """Returns the candidate that gains, if one does."""
        others = range(seeds.stop, seeds.stop + TUNING_REPETITIONS)
        arms = [present, *(each.definition for each in tried)]
        for arm, scores in zip(arms, self._scores("Tuning", arms, others, "first"), strict=True):
            found.tuning[arm.name] = _mean(scores)
        finalists = [_best(tried, found.tuning, found.tuning[present.name])]
        if finalists[0].rebalances and (still := [each for each in tried if not each.rebalances]):
            finalists.append(_best(still, found.tuning, found.tuning[present.name]))

        shown = [each.definition for each in tried if each in finalists or each.policy == candidates.CONTROL]
        for arm, scores in zip(shown, self._scores("Checking", shown, seeds, "second"), strict=True):
            found.reported[arm.name] = _mean(scores)
            found.differences[arm.name] = paired(_overloads(scores), _overloads(today), CONFIDENCE)
        best = next(
            (each for each in finalists if _judged(found, each.definition.name) == "gain"), finalists[0]
        )
        found.chosen, found.reason = best.definition.name, _judged(found, best.definition.name)
        found.without_moves = None if best is finalists[-1] else finalists[-1].definition.name
        return best if found.reason == "gain" else None

    def _hosts_freed(self, policy: Definition, today: Score, seeds: range) -> int:
        """The most, up to half, without which the policy still does as well as today."""
        sizes = {each.cloud: each.hosts for each in self.histories}.values()

        def is_worse(fewer: int) -> bool:
            [scores] = self._scores(f"Trying with {fewer} fewer hosts", [policy], seeds, "second", fewer)
            mean = _mean(scores)
            return mean.refused > today.refused or any(
                getattr(mean, key) > getattr(today, key)
                for key in ("overloaded_host_time_pct", "vm_time_on_overloaded_host_pct")
            )

        fewer = bisect.bisect_left(range(1, max(sizes) // 2 + 1), True, key=is_worse)
        return sum(fewer * hosts // max(sizes) for hosts in sizes)

    def _scores(
        self, title: str, arms: Sequence[Arm], seeds: range, half: trials.Half, fewer: int = 0
    ) -> list[list[Score]]:
        """By arm and seed, over all scenarios. The largest loses `fewer` hosts, and others in proportion."""
        largest, count = max(each.hosts for each in self.histories), min(self.hands.count, len(seeds))
        parts = [seeds[len(seeds) * n // count : len(seeds) * (n + 1) // count] for n in range(count)]
        scoring = functools.partial(trials.score, half=half, threshold=self.threshold)
        tasks = [
            Task(
                source,
                0,
                functools.partial(scoring, arm=arm, seeds=part, without=fewer * of.hosts // largest),
            )
            for source, of in zip(self.sources, self.histories, strict=True)
            for arm in arms
            for part in parts
        ]
        results = itertools.chain.from_iterable(_all(self.hands, tasks, self.stage(title)))
        table: list[list[list[Score]]] = [[[] for _ in seeds] for _ in arms]
        for _, arm, seed in itertools.product(self.sources, range(len(arms)), range(len(seeds))):
            score, warning = next(results)
            table[arm][seed].append(score)
            if warning:
                self.warnings.setdefault(name := name_of(arms[arm]), f"{name}: {warning}")
        host_s = [each.hosts * each.duration_s for each in self.histories]
        return [[_mean(scores, host_s) for scores in by_seed] for by_seed in table]


def _best(tried: Sequence[Candidate], scores: dict[str, Score], today: Score) -> Candidate:
    """Of those that are about as good, the first, which is the plainest."""

    def rank(candidate: Candidate) -> tuple[bool, float, float]:
        own = scores[candidate.definition.name]
        return own.refused > today.refused, own.overloaded_host_time_pct, own.imbalance_pct

    refuses, least, evenest = min(map(rank, tried))
    # With no overload to tell them apart, the evenest load is the furthest from it.
    bound = refuses, least * _AS_GOOD, evenest * _AS_GOOD
    return next(each for each in tried if rank(each) <= bound)


def _judged(found: Advice, chosen: str) -> Reason:
    ours, today, difference = (
        found.reported[chosen],
        found.reported[found.baseline],
        found.differences[chosen],
    )
    # A policy may keep to much the same placement in every repetition, and that one may be merely lucky.
    if difference.high is None or difference.high >= 0 or -difference.mean <= TIMES_LUCK * found.luck_points:
        return "unclear gain"
    if -difference.mean < max(LEAST_POINTS, LEAST_GAIN * today.overloaded_host_time_pct):
        return "small gain"
    if ours.refused > today.refused:
        return "refuses more"
    return (
        "heaps VMs" if ours.vm_time_on_overloaded_host_pct >= today.vm_time_on_overloaded_host_pct else "gain"
    )
