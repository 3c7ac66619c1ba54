"""A run's results for the terminal."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Group
from rich.table import Table
from rich.text import Text

from weighbridge.campaign.results import Results, Trial
from weighbridge.report import metrics, spelling, summary
from weighbridge.terminal import plain
from weighbridge.workloads import unixbench


def table(results: Results) -> Group:
    """The figures, the answer and any problems, to hand to a rich console's print()."""
    found = summary.summarise(results)
    answer, *problems = conclusion(found.answer, found.problems)
    return Group(
        *_trials(results, found),
        *_scores(results, found),
        *_compared(found, "Figure", is_neighbour=False),
        Text(f"{spelling.measured_on(found.measured_on)}. {found.question}"),
        answer,
        *_compared(found, "Neighbours", is_neighbour=True),
        *problems,
    )


def _trials(results: Results, found: summary.Summary) -> Iterator[Table]:
    """Workloads with the same figures share a table."""
    rows: dict[tuple[str, ...], list[list[str]]] = {}
    for request in results.run.campaign.measured:
        own = metrics.of_workload(results, request)
        counts_requests = results.run.campaign.workloads[request.workload].parser != "json"
        columns = tuple(f"{each.name}, {each.unit}" if each.unit else each.name for each in own)
        for vm, trial in itertools.product(request.vms, found.trials):
            host = next((placed.host for placed in trial.placements if placed.name == vm), None)
            label = summary.label(results, trial) + " (left out)" * results.is_blind(trial)
            cells = _cells(trial, vm, own, counts_requests) if trial.status == "complete" else [trial.status]
            rows.setdefault(("Per second", "p95 ms", "Failed") if counts_requests else columns, []).append(
                [vm, label, host or "none", *cells]
            )
    for columns, body in rows.items():
        yield plain(("VM", "Policy", "Host"), columns, body, spelling.measured_on(found.measured_on))


def _cells(trial: Trial, vm: str, own: Sequence[metrics.Metric], counts_requests: bool) -> list[str]:
    got = trial.measurements[vm]
    figures = [spelling.figure(each.of_vm(trial, vm), each.vm_is_at_cap(trial, vm)) for each in own]
    return figures + [f"{got.failed:,} of {got.failed + got.succeeded:,}"] * counts_requests


def _scores(results: Results, found: summary.Summary) -> Iterator[Table]:
    if rows := [
        (vm, summary.label(results, trial), str(score))
        for trial in found.trials
        for vm, scores in trial.unixbench.items()
        for score in scores
    ]:
        yield plain(("VM", "Policy"), (unixbench.label(results.run.unixbench or ""),), rows)


def _compared(found: summary.Summary, heading: str, is_neighbour: bool) -> Iterator[Table]:
    if rows := [
        (f"{each.vm} {each.metric_name}", each.policy, found.verdict(each), spelling.comparison(each))
        for each in found.comparisons
        if each.pairs > 1 and each.is_neighbour == is_neighbour
    ]:
        yield plain((heading, "Policy", "Verdict"), ("Ratio (95 %)",), rows)


def conclusion(answer: str, problems: Iterable[str]) -> list[Text]:
    return [Text(answer, "bold"), *(Text(line, "yellow") for line in problems)]
