"""Writes an admission run's report.html, with its JSON and CSV."""

from collections.abc import Iterator
from datetime import UTC, datetime

from rich.console import Group

from weighbridge.admission.books import Figures
from weighbridge.admission.results import Results, Run
from weighbridge.campaign.json_files import write_files
from weighbridge.report import admission_answer, page, spelling, terminal
from weighbridge.report import admission_charts as charts
from weighbridge.report import admission_summary as summary
from weighbridge.report.tables import Row, as_csv, fields
from weighbridge.terminal import plain

_TRIAL = "number arm repetition"
_REQUEST = "submit_s due_s soft length budget"
_PLAN = "strategy start_s finish_s profit"
_JOB = "vm start_s finish_s data_cost penalty why_not"
_LEASE = "vm host launched_s ready_s released_s fault"


def _jobs(run: Run) -> Iterator[Row]:
    for trial in run.trials:
        for job in trial.books.jobs.values() if trial.books else ():
            asked = fields(job.request, f"name {_REQUEST}")
            planned = fields(next(iter(job.plans), None), _PLAN)
            yield *fields(trial, _TRIAL), *asked, len(job.plans), *planned, *fields(job, _JOB)


def _leases(run: Run) -> Iterator[Row]:
    for trial, books in ((each, each.books) for each in run.trials if each.books):
        for lease in books.leases.values():
            yield *fields(trial, _TRIAL), *fields(lease, _LEASE), lease.offer.name, lease.rent(books.period_s)


def build(results: Results) -> summary.Summary:
    run, found = results.run, summary.summarise(results.run)
    colours = page.policy_colours(run.arms)
    points = [each for each in found.points if not each.factor]
    live = [(trial, trial.books) for trial in run.trials if trial.books and run.campaign.live]
    html = page.render(
        "admission.html",
        run=run,
        campaign=run.campaign,
        summary=found,
        points=points,
        colours=colours,
        started=datetime.fromtimestamp(run.started_at, UTC),
        bars=charts.bars(points, colours) if points else None,
        sweeps={factor: charts.sweep(factor, found.points, colours) for factor in run.campaign.study},
        finishes=[(trial, charts.finishes(books, colours[trial.arm])) for trial, books in live],
        spell=summary,
        measured_on=spelling.measured_on(run.measured_on),
        algorithms={name: admission_answer.ALGORITHMS[name][1] for name in run.campaign.algorithms},
    )
    about = f"{_TRIAL} factor level error"
    figures = " ".join(Figures.model_fields)
    named = "trial arm repetition"
    planned = " ".join(f"planned_{key}" for key in _PLAN.split())
    files = {
        "summary.json": found.model_dump_json(indent=2),
        "trials.csv": as_csv(
            f"{named} factor level error {figures} placed_blind",
            (
                [*fields(trial, about), *fields(trial.figures, figures), trial.placed_blind]
                for trial in run.trials
            ),
        ),
        "jobs.csv": as_csv(f"{named} request {_REQUEST} plans {planned} {_JOB}", _jobs(run)),
        "vms.csv": as_csv(f"{named} {_LEASE} offer rent", _leases(run)),
        "report.html": html,
    }
    write_files(results.folder, files, "cannot write the report")
    return found


def for_terminal(found: summary.Summary) -> Group:
    means = [
        (
            each.arm,
            *(summary.number(got.mean) if (got := each.figures.get(key)) else "-" for key in summary.FIGURES),
        )
        for each in found.points
        if not each.factor
    ]
    tables = [
        plain(
            [""],
            ("Profit", "Cost", "Accepted", "VMs", "Response, s", "Missed"),
            means,
            spelling.measured_on(found.measured_on),
        )
    ]
    if changes := [
        (each.arm, each.baseline, each.spelt("cost"), each.spelt("profit")) for each in found.comparisons
    ]:
        tables.append(plain(("", "Against"), ("Cost (95 %)", "Profit (95 %)"), changes))
    return Group(*tables, *terminal.conclusion(found.answer, found.problems))
