"""What an admission run shows: each arm's figures, and each against the baselines."""

import statistics
from typing import Literal

from pydantic import BaseModel

from weighbridge.admission.model import BASELINES
from weighbridge.admission.results import Run, Trial
from weighbridge.report.intervals import Difference, paired
from weighbridge.report.summary import MEASURED_ON as _LIVE
from weighbridge.report.summary import figure

MEASURED_ON = {**_LIVE, "simulated": "Simulated"}
FIGURES = {
    "profit": "Profit",
    "cost": "Cost",
    "accepted": "Accepted",
    "vms": "VMs started",
    "response_s": "Response, s",
    "missed": "Missed deadlines",
}
BOOKS = {
    "revenue": "Revenue",
    "rent": "Rent",
    "idle_rent": "of which idle",
    "data": "Data",
    "penalties": "Penalties",
    "profit": "Profit",
    "missed_hard": "Hard deadlines missed",
}
COMPARED = {"cost": "Cost", "cost_per_job": "Cost per job", "profit": "Profit", "missed": "Missed deadlines"}


class Point(BaseModel):
    arm: str
    factor: str | None
    level: float
    figures: dict[str, Difference]  # from zero: each is a mean with its interval


class Comparison(BaseModel):
    arm: str
    baseline: str
    differences: dict[str, Difference]
    baseline_means: dict[str, float]

    def spelt(self, key: str) -> str:
        """Costs are in per cent of the baseline's. A profit may be near zero, so it is not."""
        if not (found := self.differences.get(key)):
            return "missing"
        if key.startswith("cost") and (mean := self.baseline_means[key]):
            return spell(found, 100 / mean, "+", " %")
        return spell(found, sign="+")


class Summary(BaseModel):
    format: Literal[1] = 1
    campaign: str
    measured_on: str
    answer: str
    problems: list[str]
    points: list[Point]
    comparisons: list[Comparison]


def number(value: float) -> str:
    if (value := round(value, 4)) == int(value):
        return f"{int(value):,}"
    return f"{value:.2g}" if abs(value) < 0.1 else figure(value)


def spell(found: Difference | None, scale: float = 1, sign: str = "", unit: str = "") -> str:
    if not found:
        return "missing"
    text = f"{sign * (found.mean > 0)}{number(found.mean * scale)}{unit}"
    if found.low is None or found.high is None or found.low == found.high:
        return text
    return f"{text} ({number(found.low * scale)} to {number(found.high * scale)})"


def _values(trials: list[Trial], key: str) -> dict[int, float]:
    return {each.repetition: value for each in trials if (value := getattr(each.figures, key)) is not None}


def _compare(arm: str, baseline: str, ours: list[Trial], theirs: list[Trial]) -> Comparison:
    found = Comparison(arm=arm, baseline=baseline, differences={}, baseline_means={})
    for key in COMPARED:
        values, others = _values(ours, key), _values(theirs, key)
        if both := sorted(values.keys() & others.keys()):
            found.differences[key] = paired([values[n] for n in both], [others[n] for n in both])
            found.baseline_means[key] = statistics.fmean(others[n] for n in both)
    return found


def summarise(run: Run) -> Summary:
    groups: dict[tuple[str, str | None, float], list[Trial]] = {(arm, None, 1): [] for arm in run.arms}
    for trial in (each for each in run.trials if not each.error):
        groups.setdefault((trial.arm, trial.factor, trial.level), []).append(trial)
    points = [
        Point(
            arm=arm,
            factor=factor,
            level=level,
            figures={
                key: paired(values, [0] * len(values))
                for key in FIGURES | BOOKS
                if (values := list(_values(trials, key).values()))
            },
        )
        for (arm, factor, level), trials in groups.items()
        if trials
    ]
    baselines = [arm for arm in run.arms if arm in BASELINES] or run.arms[:1]
    comparisons = [
        found
        for baseline in baselines
        for arm in run.arms
        if arm not in baselines
        and (found := _compare(arm, baseline, groups[arm, None, 1], groups[baseline, None, 1])).differences
    ]
    problems = [
        f"Trial {trial.number} ({trial.arm}): {line}"
        for trial in run.trials
        for line in (*([f"failed: {trial.error}"] if trial.error else []), *trial.warnings)
    ]
    return Summary(
        campaign=run.campaign.name,
        measured_on=run.measured_on,
        answer=_answer([each for each in points if not each.factor], comparisons),
        problems=[*run.notes, *problems],
        points=points,
        comparisons=comparisons,
    )


def _answer(points: list[Point], comparisons: list[Comparison]) -> str:
    if not points:
        return "No trial completed."
    compared = [each for each in points if any(each.arm == found.arm for found in comparisons)]
    best = max(compared or points, key=lambda each: each.figures["profit"].mean)
    if not compared:
        accepted, missed, profit = (spell(best.figures[key]) for key in ("accepted", "missed", "profit"))
        return f"{best.arm} accepted {accepted} requests, missed {missed} deadlines and earned {profit}."
    own = [each for each in comparisons if each.arm == best.arm]
    clauses = (
        f"{_change(each, 'profit')} and {_change(each, 'cost' if each.baseline in BASELINES else 'missed')} "
        f"against {each.baseline}"
        for each in own
    )
    title = f"{best.arm}, the most profitable of {len(compared)}," if len(compared) > 1 else best.arm
    ending = "; one repetition proves no difference" if own[0].differences["profit"].pairs == 1 else ""
    return f"{title} gave {', and '.join(clauses)}{ending}."


def _change(comparison: Comparison, key: str) -> str:
    found, name = comparison.differences[key], COMPARED[key].lower()
    is_unclear = found.pairs > 1 and not found.is_clear
    return f"no detectable difference in {name}" if is_unclear else f"{comparison.spelt(key)} in {name}"
