"""What a run shows: each policy against the first, and that in a sentence."""

import statistics
from typing import Literal

from pydantic import BaseModel

from weighbridge.campaign.results import Results, Trial
from weighbridge.report import comparisons, problems
from weighbridge.report.comparisons import Comparison, Ratio
from weighbridge.report.intervals import Difference

MEASURED_ON = {"emulated": "Measured on emulated guests", "hardware": "Measured on hardware"}


class Launches(BaseModel):
    """Of one arm, over all its trials."""

    requests: int
    refused: int
    median_s: float | None
    slowest_s: float | None
    failed_trials: int


class Summary(BaseModel):
    format: Literal[1] = 1
    campaign: str
    measured_on: Literal["emulated", "hardware"]
    answer: str
    problems: list[str]
    comparisons: list[Comparison]
    launches: dict[str, Launches]
    trials: list[Trial]  # by repetition, and then in the order of the campaign's policies


def summarise(results: Results) -> Summary:
    campaign = results.run.campaign
    found = list(comparisons.compare(results))
    return Summary(
        campaign=campaign.name,
        measured_on=results.run.measured_on,
        answer=_answer(found),
        problems=problems.of_run(results),
        comparisons=found,
        launches={arm: _launches([t for t in results.trials if t.policy == arm]) for arm in campaign.arms},
        trials=sorted(
            results.trials, key=lambda trial: (trial.repetition, campaign.arms.index(trial.policy))
        ),
    )


def _launches(trials: list[Trial]) -> Launches:
    placements = [placement for trial in trials for placement in trial.placements]
    seconds = [placement.launch_s for placement in placements if placement.address and not placement.fault]
    return Launches(
        requests=len(placements),
        refused=sum(bool(placement.fault) for placement in placements),
        median_s=statistics.median(seconds) if seconds else None,
        slowest_s=max(seconds, default=None),
        failed_trials=sum(trial.status == "failed" for trial in trials),
    )


def _answer(found: list[Comparison]) -> str:
    """Speaks only of the figure that each workload is judged by, so that chance has few to pick from."""
    judged: dict[str, list[Comparison]] = {}
    for each in found:
        if each.decides and each.pairs:
            judged.setdefault(each.policy, []).append(each)
    if not judged:
        return "This run compares nothing: it has no complete pair of trials under two policies."
    clauses = "; ".join(f"{policy} gave {_outcome(figures)}" for policy, figures in judged.items())
    short = all(figures[0].pairs == 1 for figures in judged.values())
    ending = ", but so short a run proves no difference either way" if short else ""
    return f"Against {found[0].baseline}, {clauses}{ending}."


def _outcome(figures: list[Comparison]) -> str:
    if all(each.verdict == "no detectable difference" for each in figures):
        return "no detectable difference"
    return " and ".join(map(_finding, figures))


def _finding(each: Comparison) -> str:
    what = f"{each.vm} {each.metric_name}"
    if each.verdict == "missing":
        return f"no usable {what}"
    if each.verdict == "no detectable difference":
        return f"no detectable difference in {what}"
    if not each.ratio:
        return f"a change of {difference(each.difference)} in {what}"
    return f"{ratio(each.ratio.value)} the {what}{_ends(each.ratio)}"


def label(results: Results, trial: Trial) -> str:
    return trial.policy if results.run.campaign.repetitions == 1 else f"{trial.policy} #{trial.repetition}"


def figure(value: float | None) -> str:
    """Three significant digits, and never an exponent."""
    if value is None:
        return "missing"
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def ratio(value: float) -> str:
    return f"{value:.2f}\N{MULTIPLICATION SIGN}"


def _ends(found: Ratio) -> str:
    return "" if found.low is None else f" ({found.low:.2f} to {found.high:.2f})"


def ratio_with_interval(found: Ratio | None) -> str:
    return f"{ratio(found.value)}{_ends(found)}" if found else "missing"


def difference(found: Difference | None) -> str:
    if not found:
        return "missing"
    ends = "" if found.low is None else f" ({figure(found.low)} to {figure(found.high)})"
    return f"{'+' * (found.mean > 0)}{figure(found.mean)}{ends}"
