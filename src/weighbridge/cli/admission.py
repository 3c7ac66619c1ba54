"""`weighbridge admission`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli import campaigning, results_folder
from weighbridge.cli.consent import Yes
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.outcome import announce_results, reported_if_stopped
from weighbridge.cli.progress import bar
from weighbridge.errors import InputError
from weighbridge.paths import DEFAULT_INVENTORY

if TYPE_CHECKING:
    from weighbridge.admission.definition import Admission
    from weighbridge.admission.results import Results


def admission(
    campaign: Annotated[
        str, typer.Argument(help="compare, study, live, joint, or your own file.")
    ] = "compare",
    inventory: Inventory = DEFAULT_INVENTORY,
    out: results_folder.Out = None,
    up: campaigning.Up = True,
    resume: results_folder.Resume = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Decide which requests to accept. Only a live campaign needs a cloud, or root."""
    from weighbridge.admission import definition

    loaded = definition.load(campaign)
    if resume and not loaded.live:
        raise InputError(f"--resume is for live runs, and {loaded.name} is simulated")
    with results_folder.for_run(f"admission-{loaded.name}", out, resume) as claimed:
        folder = claimed.absolute()
        with reported_if_stopped(folder, lambda: _report_so_far(folder)):
            if loaded.live:
                done = _live(loaded, definition.find(campaign), folder, inventory, up, resume, yes)
            else:
                done = _simulate(loaded, folder)
        show(done, as_json)
    raise typer.Exit(0 if all(trial.counts for trial in done.run.trials) else 1)


def _report_so_far(folder: Path) -> list[str]:
    from weighbridge.admission import results
    from weighbridge.report.admission import build

    return build(results.read(folder)).coverage.shortfall


def _live(
    campaign: "Admission", file: Path, out: Path, inventory: Path, up: bool, resume: bool, yes: bool
) -> "Results":
    from weighbridge.admission import live, requests

    assert campaign.live
    live.to_carry_on(out, campaign, resume)
    drawn, _ = requests.of(campaign, 1)
    trials = campaign.repetitions * len(campaign.as_campaign().arms)
    each = f"{len(drawn)} requests over about {drawn[-1].submit_s:,.0f} s"
    print(f"Admission {campaign.name}: {trials} trials, each of {each}", file=sys.stderr)
    with campaigning.testbed(inventory, campaign.live.region, yes, file) as (driver, stages):
        cloud = campaigning.enter(driver, stages, up)
        return live.run(campaign, cloud, driver, out, stages, resume=resume, just_proven=up)


def _simulate(campaign: "Admission", out: Path) -> "Results":

    from weighbridge.admission import study

    with bar("Simulating") as advance:
        return study.run(campaign, out, advance)


def show(results: "Results", as_json: bool = False) -> None:
    """Build the report, and print its tables."""
    from weighbridge.report import admission

    announce_results(results.folder, as_json, admission.for_terminal(admission.build(results)))
