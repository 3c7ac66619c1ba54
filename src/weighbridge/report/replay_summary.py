"""A replay's summary.json: each scenario's figures, and their means and differences by cluster shape."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from weighbridge.campaign.results import RESOURCES
from weighbridge.replay.results import Agreement, Figures, Result, Results
from weighbridge.report import answers, verdicts
from weighbridge.report.coverage import Coverage
from weighbridge.report.intervals import Difference, is_point, paired
from weighbridge.report.verdicts import Finding, Question
from weighbridge.workloads.definition import Resource


class Column(NamedTuple):
    heading: str
    short: str
    is_count: bool = False


# Refusals come second wherever these are shown: refusing VMs is the cheapest way to avoid overload.
COLUMNS = {
    "overloaded_host_time_pct": Column("Host time overloaded, %", "Overload %"),
    "refused": Column("VMs refused", "Refused", is_count=True),
    "overloaded_hosts": Column("Hosts ever overloaded", "Hosts hit", is_count=True),
    "vm_time_on_overloaded_host_pct": Column("VM time on overloaded hosts, %", "VM time %"),
    "unserved_cpu_pct": Column("CPU demand unserved, %", "CPU unmet %"),
    "cpu_imbalance_pct": Column("CPU imbalance, points", "CPU spread"),
    "moves_per_100_vm_days": Column("Moves for each 100 VM-days", "Moves"),
    "decision_ms": Column("Time for a decision, ms", "ms each"),
}
AGREEMENT = ("Scenario", "Resource"), ("Measured load, %", "Mean error", "95 % of errors below", "Bias")
CAVEAT = (
    "Intervals are 95 % Student's t intervals over the scenarios of one cluster shape, paired by scenario. "
    "They take scenarios to be independent. Those drawn from one trace share their VMs, so an interval "
    "covers arrival order, lifetimes and the like, and not other workloads, other clusters or what the "
    "simulation leaves out. Each stands alone; the verdict allows for their number. A scenario's repetitions "
    "count as one, unless it is the only scenario. They draw a recipe's load anew, but for a folder they "
    "differ only in how ties are broken."
)


Unit = Literal["scenarios", "repetitions"]


class Group(BaseModel):
    name: str
    hosts: int
    cpu_cores: float
    scenarios: list[str]
    count: int  # of what the intervals are over
    unit: Unit
    means: dict[str, Figures]  # by policy
    differences: dict[str, dict[str, Difference]]  # from the baseline, by policy and then figure


class Summary(BaseModel):
    format: Literal[1] = 1
    measured_on: Literal["simulated"] = "simulated"
    headline: str
    answer: str
    findings: list[Finding]
    coverage: Coverage
    baseline: str
    threshold: float
    seed: int
    hints: bool
    groups: list[Group]
    scenarios: dict[str, dict[str, Figures]]  # by scenario and then policy
    agreement: dict[str, dict[Resource, Agreement]]  # of as-run with the measured load, by scenario
    problems: list[str]


def summarise(results: Results) -> Summary:
    run = results.run
    baseline = "nova-default" if "nova-default" in run.policies else next(iter(run.policies))
    by_shape = defaultdict(list)
    for scenario in results.scenarios:
        by_shape[scenario.shape].append(scenario)
    groups = [_group(members, baseline) for members in by_shape.values()]
    figures = {
        scenario.name: {policy: outcome.figures for policy, outcome in scenario.outcomes.items()}
        for scenario in results.scenarios
    }
    planned = "scenarios" if run.repetitions == 1 else "repetitions"
    coverage = Coverage(done=len(figures), planned=len(run.scenarios), unit=planned)
    problems = coverage.shortfall
    if lacking := [name for name in run.scenarios if name not in figures]:
        problems.append(
            f"{', '.join(lacking)} did not finish, and {'are' if lacking[1:] else 'is'} in no figure."
        )
    for scenario in results.scenarios:
        problems += scenario.warnings
        for policy, outcome in scenario.outcomes.items():
            problems += [f"{scenario.name}, {policy}: {warning}" for warning in outcome.warnings]
    unit, samples = _samples(results.scenarios)
    findings = verdicts.judge(list(_questions(samples, baseline)))
    said = answers.sentences(findings, unit) if findings else []
    return Summary(
        **answers.answer(*said, _means(samples, unit, baseline)),
        findings=findings,
        coverage=coverage,
        baseline=baseline,
        **run.model_dump(include={"threshold", "seed", "hints"}),
        groups=groups,
        scenarios=figures,
        agreement={
            scenario.origin: outcome.agreement
            for scenario in results.scenarios
            for outcome in scenario.outcomes.values()
            if outcome.agreement
        },
        problems=list(dict.fromkeys(problems)),
    )


def _samples(results: Sequence[Result]) -> tuple[Unit, list[dict[str, Figures]]]:
    """What may be taken as independent. Repetitions of one scenario would outvote the other scenarios."""
    by_origin = defaultdict(list)
    for result in results:
        by_origin[result.origin or result.name].append(
            {name: of.figures for name, of in result.outcomes.items()}
        )
    if len(by_origin) == 1 < len(results):
        return "repetitions", by_origin.popitem()[1]
    return "scenarios", [
        {policy: Figures(**_mean([each[policy].model_dump() for each in own])) for policy in own[0]}
        for own in by_origin.values()
    ]


def _group(members: Sequence[Result], baseline: str) -> Group:
    unit, samples = _samples(members)
    figures = {policy: [each[policy].model_dump() for each in samples] for policy in samples[0]}

    def difference(policy: str, key: str) -> Difference:
        return paired([each[key] for each in figures[policy]], [each[key] for each in figures[baseline]])

    names = list(dict.fromkeys(member.origin or member.name for member in members))
    stems = {name.rpartition("-")[0] for name in names}
    stem = stems.pop() if len(stems) == 1 else ""
    return Group(
        name=names[0] if len(names) == 1 else f"{stem}-*" if stem else f"{names[0]} and others",
        hosts=members[0].hosts,
        cpu_cores=members[0].cpu_cores,
        scenarios=[member.name for member in members],
        count=len(samples),
        unit=unit,
        means={policy: Figures(**_mean(each)) for policy, each in figures.items()},
        differences={
            policy: {key: difference(policy, key) for key in COLUMNS}
            for policy in figures
            if policy != baseline
        },
    )


def _mean(values: Sequence[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: _mean([value[key] for value in values]) for key in values[0]}
    return statistics.fmean(values)


def _questions(scenarios: Sequence[dict[str, Figures]], baseline: str) -> Iterator[Question]:
    """Over all scenarios, whatever their shape. Refusals are asked about only where they differ."""
    for policy in (each for each in scenarios[0] if each != baseline):
        overload, refused = (
            [[getattr(each[side], key) for each in scenarios] for side in (policy, baseline)]
            for key in ("overloaded_host_time_pct", "refused")
        )
        ask = partial(Question, policy, baseline, by_ratio=False)
        proviso = " while it refuses more VMs" * (sum(refused[0]) > sum(refused[1]))
        yield ask("host time overloaded", False, overload[0], overload[1], unit=" points", proviso=proviso)
        if refused[0] != refused[1]:
            yield ask("VMs refused", False, refused[0], refused[1])


def _means(samples: Sequence[dict[str, Figures]], unit: Unit, baseline: str) -> str:
    def over_all(policy: str, key: str) -> float:
        return statistics.fmean(getattr(each[policy], key) for each in samples)

    parts = [
        f"{number(over_all(policy, 'overloaded_host_time_pct'))} % under {policy} "
        f"({number(over_all(policy, 'refused'), is_count=True)} refused)"
        for policy in sorted(samples[0], key=lambda policy: policy != baseline)
    ]
    count = len(samples)
    return f"Host time overloaded{f', mean of {count} {unit}' if count > 1 else ''}: {', '.join(parts)}."


def number(value: float, is_count: bool = False, sign: str = "") -> str:
    """Two decimals, but a figure that is not nil never reads as nil."""
    if is_count and value == round(value):
        return f"{value:{sign},.0f}" if value else "0"
    if 1e-4 < abs(value) < 0.005:
        return f"{value:{sign}.1g}"
    return f"{value:{sign},.2f}" if abs(value) >= 0.005 else "0.00"


def agreement_rows(agreement: Mapping[str, Mapping[Resource, Agreement]]) -> list[list[str]]:
    """Under AGREEMENT's headings."""
    return [
        [
            name,
            RESOURCES[resource],
            *map(number, (of.measured_pct, of.mean_error, of.error_95)),
            number(of.bias, sign="+"),
        ]
        for name, by_resource in agreement.items()
        for resource, of in by_resource.items()
    ]


def columns_of(summary: Summary) -> dict[str, Column]:
    """Moves are shown only where some policy made any."""
    moves = any(each.moves_per_100_vm_days for group in summary.groups for each in group.means.values())
    return {key: column for key, column in COLUMNS.items() if moves or not key.startswith("moves")}


def cells(figures: Figures, columns: Mapping[str, Column]) -> list[str]:
    return [number(getattr(figures, key), column.is_count) for key, column in columns.items()]


def change(difference: Difference, is_count: bool = False) -> tuple[str, str]:
    """The mean and its interval, if it has one."""
    mean = number(difference.mean, is_count, "+")
    if difference.low is None or difference.high is None:
        return mean, ""
    if is_point(difference.low, difference.high):
        return mean, "no spread"
    return mean, f"{number(difference.low, is_count, '+')} to {number(difference.high, is_count, '+')}"
