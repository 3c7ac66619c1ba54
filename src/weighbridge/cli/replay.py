"""`weighbridge replay`. Modules are imported inside the functions, so that the command line starts fast."""

import math
import os
from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli import results_folder
from weighbridge.cli.importing import above_zero
from weighbridge.cli.options import AsJson
from weighbridge.cli.outcome import announce_results, reported_if_stopped
from weighbridge.cli.progress import bar
from weighbridge.errors import InputError


def _seconds(value: float) -> float:
    if not 0 <= value < math.inf:
        raise typer.BadParameter("must be 0 or more")
    return value


def replay(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCENARIO]...", help="Folders, recipes or shipped names; by default, a built-in one."
        ),
    ] = None,
    policies: Annotated[
        str, typer.Option(help="Separated by commas.")
    ] = "nova-default,nova-ram,minmax,headroom",
    no_hints: Annotated[bool, typer.Option("--no-hints", help="Hide hints and profiles.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Breaks ties between hosts.")] = 0,
    threshold: Annotated[
        float, typer.Option(callback=above_zero, help="A host is overloaded above this share of capacity.")
    ] = 1.0,
    build_s: Annotated[float, typer.Option(callback=_seconds, help="Seconds for which a VM builds.")] = 30.0,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Scenarios at a time; by default, one for each CPU.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The results folder; by default, a new one in results/.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare policies on scenarios, through Nova's own filters and weighers, with no cloud."""

    from weighbridge.replay import runner
    from weighbridge.scenario import DEFAULT

    runner.collect_garbage_rarely()
    sources = scenarios or [str(DEFAULT)]
    names = [name.strip() for name in policies.split(",")]
    run = runner.plan(sources, names, seed=seed, hints=not no_hints, threshold=threshold, build_s=build_s)

    with results_folder.for_run("replay", out) as folder:
        with reported_if_stopped(folder, lambda: _report_so_far(folder)), bar("Replaying") as advance:
            jobs = jobs or os.cpu_count() or 1
            errors = runner.execute(run, sources, folder, jobs, lambda done: advance(done, len(sources)))
        if len(errors) < len(sources):
            show(folder, as_json)
    if errors:
        raise InputError("\n".join(map(str, errors)))


def _report_so_far(folder: Path) -> list[str]:
    from weighbridge.replay import results
    from weighbridge.report.replay import build

    return build(results.read(folder)).coverage.shortfall


def show(folder: Path, as_json: bool = False) -> None:
    """Build the report of a replay's results folder, and print its tables."""
    from weighbridge.replay import results
    from weighbridge.report.replay import build
    from weighbridge.report.replay_terminal import tables

    announce_results(folder, as_json, tables(build(results.read(folder))))
