"""A run's figures as CSV, for a spreadsheet or a notebook."""

from collections.abc import Iterable, Iterator, Sequence

from weighbridge.campaign.json_files import csv_text
from weighbridge.campaign.results import Results
from weighbridge.report.comparisons import Comparison
from weighbridge.scenario.cells import to_cell
from weighbridge.workloads import unixbench

Row = Sequence[object]


def as_csv(columns: str, rows: Iterable[Row]) -> str:
    cells = ([to_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return csv_text([columns.split(), *cells])


def fields(record: object, names: str) -> list[object]:
    return [getattr(record, name, None) for name in names.split()]


def vms(results: Results) -> str:
    trial, placed = "repetition policy status", "host launch_s fault"
    measured = "unit succeeded failed throughput p95_ms p95_at_cap"
    judged = {vm for request in results.run.campaign.measured for vm in request.vms}
    rows = (
        [
            t.number,
            *fields(t, trial),
            p.name,
            *fields(p, placed),
            *fields(t.work_of(p.name), measured),
            results.counts(t),
            p.name not in judged,
            p.shared,
            results.run.measured_on,
        ]
        for t in results.trials
        for p in t.placements
    )
    return as_csv(f"trial {trial} vm {placed} {measured} counts is_neighbour shared measured_on", rows)


def own_metrics(results: Results) -> str:
    trial, own = "repetition policy status", "value unit better"
    rows = (
        [
            t.number,
            *fields(t, trial),
            vm,
            name,
            *fields(metric, own),
            results.counts(t),
            results.run.measured_on,
        ]
        for t in results.trials
        for vm, got in t.measurements.items()
        for name, metric in got.metrics.items()
    )
    return as_csv(f"trial {trial} vm metric {own} counts measured_on", rows)


def comparisons(found: Iterable[Comparison], measured_on: str) -> str:
    about, side = "policy baseline vm metric pairs verdict", "mean worst_vm"
    more = "bound unit more_is_better is_neighbour is_control"
    rows = (
        [
            *fields(each, about),
            *fields(each.ours, side),
            *fields(each.theirs, side),
            *fields(each.difference, "mean low high"),
            *fields(each.ratio, "value low high"),
            *fields(each.ours, "at_cap"),
            *fields(each.theirs, "at_cap"),
            *fields(each, more),
            measured_on,
        ]
        for each in found
    )
    spreads = "difference difference_low difference_high ratio ratio_low ratio_high"
    return as_csv(
        f"{about} {side} baseline_mean baseline_worst_vm {spreads} at_cap baseline_at_cap {more} measured_on",
        rows,
    )


def _indices(results: Results) -> Iterator[Row]:
    program = unixbench.label(results.run.unixbench or "")
    for trial in results.trials:
        for vm, scores in trial.unixbench.items():
            for score in scores:
                for test, index in (*score.tests.items(), ("", score.index)):
                    yield program, trial.number, trial.policy, vm, score.category, score.copies, test, index


def indices(results: Results) -> str:
    """The row with no test is the category's score."""
    rows = ([*row, results.run.measured_on] for row in _indices(results))
    return as_csv("program trial policy vm category copies test index measured_on", rows)
