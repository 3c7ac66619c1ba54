"""What a run shows: each policy against the first, and that in a sentence."""

import statistics
from typing import Literal

from pydantic import BaseModel

from weighbridge.campaign.results import Results, Trial
from weighbridge.workloads.parsers import Measurement

MEASURED_ON = {"emulated": "Measured on emulated guests", "hardware": "Measured on hardware"}


class Comparison(BaseModel):
    """Ratios are policy over baseline: the median over the repetitions in which both trials completed."""

    policy: str
    baseline: str
    vm: str
    pairs: int
    throughput_ratio: float | None
    p95_ratio: float | None


class Summary(BaseModel):
    format: Literal[1] = 1
    campaign: str
    measured_on: Literal["emulated", "hardware"]
    answer: str
    problems: list[str]
    comparisons: list[Comparison]
    trials: list[Trial]


def summarise(results: Results) -> Summary:
    campaign = results.run.campaign
    baseline, *others = campaign.policies
    comparisons = [
        _compare(results.trials, policy, baseline, vm.name) for policy in others for vm in campaign.measured
    ]
    return Summary(
        campaign=campaign.name,
        measured_on=results.run.measured_on,
        answer=_answer(comparisons),
        problems=_problems(results),
        comparisons=comparisons,
        trials=results.trials,
    )


def _compare(trials: list[Trial], policy: str, baseline: str, vm: str) -> Comparison:
    def by_repetition(name: str) -> dict[int, Measurement]:
        return {
            t.repetition: t.measurements[vm] for t in trials if (t.policy, t.status) == (name, "complete")
        }

    ours, theirs = by_repetition(policy), by_repetition(baseline)
    pairs = [(ours[repetition], theirs[repetition]) for repetition in ours if repetition in theirs]
    return Comparison(
        policy=policy,
        baseline=baseline,
        vm=vm,
        pairs=len(pairs),
        throughput_ratio=_median_ratio([(a.throughput, b.throughput) for a, b in pairs]),
        p95_ratio=_median_ratio([(a.p95_ms, b.p95_ms) for a, b in pairs]),
    )


def _median_ratio(pairs: list[tuple[float | None, float | None]]) -> float | None:
    ratios = [ours / theirs for ours, theirs in pairs if ours is not None and theirs]
    # Dropping only the pairs without a figure would drop a policy's worst trials.
    return statistics.median(ratios) if pairs and len(ratios) == len(pairs) else None


def _answer(comparisons: list[Comparison]) -> str:
    gains: dict[str, list[str]] = {}
    for each in comparisons:
        if each.throughput_ratio is not None:
            gains.setdefault(each.policy, []).append(
                f"{ratio(each.throughput_ratio)} the {each.vm} throughput"
            )
    if not gains:
        return "This run compares nothing: it has no complete pair of trials under two policies."
    clauses = "; ".join(f"{policy} gave {' and '.join(parts)}" for policy, parts in gains.items())
    return (
        f"Against {comparisons[0].baseline}, {clauses}, but so short a run proves no difference either way."
    )


def _problems(results: Results) -> list[str]:
    problems = []
    for trial in results.trials:
        which = f"Trial {trial.number} ({trial.policy})"
        if trial.status == "failed":
            problems.append(f"{which} failed: {trial.error}")
        elif trial.status == "interrupted":
            problems.append(f"{which} was interrupted.")
        if trial.telemetry_missing:
            problems.append(f"{which} lacked telemetry, so a load-aware policy may have placed VMs blind.")
        problems += [f"{which}: {warning}" for warning in trial.warnings]
        for vm, measurement in trial.measurements.items():
            if stalls := [each for each in measurement.intervals if not each.throughput]:
                total = len(measurement.intervals)
                problems.append(f"{which}: {vm} finished nothing in {len(stalls)} of {total} intervals.")
    planned = results.run.campaign.repetitions * len(results.run.campaign.policies)
    if len(results.trials) < planned:
        problems.append(f"Only {len(results.trials)} of {planned} trials have run.")
    return problems


def label(results: Results, trial: Trial) -> str:
    return trial.policy if results.run.campaign.repetitions == 1 else f"{trial.policy} #{trial.repetition}"


def figure(value: float | None) -> str:
    """Three significant digits, and never an exponent."""
    if value is None:
        return "missing"
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def ratio(value: float | None) -> str:
    return "missing" if value is None else f"{value:.2f}\N{MULTIPLICATION SIGN}"
