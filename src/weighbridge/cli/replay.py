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


Jobs = Annotated[int | None, typer.Option(min=1, help="Replays at a time; by default, one for each CPU.")]
Dask = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of local processes.")
]


def replay(
    scenarios: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCENARIO]...", help="Folders, recipes or shipped names; by default, a built-in one."
        ),
    ] = None,
    policies: Annotated[
        str,
        typer.Option(
            help="Names, policy files, nova.conf files or as-run, separated by commas. +rebalance adds moves."
        ),
    ] = "nova-default,nova-ram,nova-share,minmax,headroom",
    sweeps: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="POLICY.OPTION=A,B", help="Replay that policy once with each value."),
    ] = None,
    repetitions: Annotated[
        int, typer.Option(min=1, max=1000, help="Replay each scenario with this many seeds.")
    ] = 1,
    no_hints: Annotated[bool, typer.Option("--no-hints", help="Hide hints and profiles.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Breaks ties between hosts.")] = 0,
    threshold: Annotated[
        float, typer.Option(callback=above_zero, help="A host is overloaded above this share of capacity.")
    ] = 1.0,
    build_s: Annotated[float, typer.Option(callback=_seconds, help="Seconds for which a VM builds.")] = 30.0,
    jobs: Jobs = None,
    dask: Dask = None,
    out: Annotated[
        Path | None, typer.Option(help="The results folder; by default, a new one in results/.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare policies on scenarios, through Nova's own filters and weighers, with no cloud."""

    from weighbridge.replay import arms, results, runner, workers
    from weighbridge.scenario import DEFAULT, each_in

    workers.collect_garbage_rarely()
    sources = [each for source in scenarios or [str(DEFAULT)] for each in each_in(source)]
    chosen = arms.resolve([name.strip() for name in policies.split(",")], arms.parse_sweeps(sweeps or []))
    planned = runner.plan(
        sources,
        chosen,
        seed=seed,
        repetitions=repetitions,
        hints=not no_hints,
        threshold=threshold,
        build_s=build_s,
    )
    jobs = min(jobs or os.cpu_count() or 1, len(planned.cases) * len(chosen))

    with results_folder.for_run("replay", out) as folder:
        with (
            reported_if_stopped(folder, lambda: _report_so_far(folder)),
            workers.started(jobs, dask) as hands,
            bar("Replaying") as advance,
        ):
            errors = runner.execute(planned, folder, hands, lambda share: advance(share, 1))
        if (folder / results.MANIFEST).exists():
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
