"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli import admission, advise, impact, replay, results_folder
from weighbridge.cli.options import AsJson
from weighbridge.cli.outcome import announce, announce_results
from weighbridge.errors import InputError
from weighbridge.terminal import plain


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")],
    second: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Another, to compare with it.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for a comparison.", show_default="the second DIR")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild a results folder's report, or compare two campaigns' runs."""
    # Imported here so that other commands do not wait for matplotlib.
    from weighbridge.admission import results as admissions
    from weighbridge.advice import record
    from weighbridge.campaign import results
    from weighbridge.operating import impact_record
    from weighbridge.replay.results import MANIFEST
    from weighbridge.report import terminal
    from weighbridge.report.build import build

    if second:
        if replays := [str(each) for each in (folder, second) if (each / MANIFEST).is_file()]:
            raise InputError(f"{replays[0]} holds a replay; only campaigns' runs can be compared")
        if others := [str(each) for each in (folder, second) if (each / admissions.MANIFEST).is_file()]:
            raise InputError(f"{others[0]} holds an admission run; only placement campaigns can be compared")
        _compare(folder, second, out or second, as_json)
    elif out:
        raise InputError("--out is for comparing two runs; one run's report goes into its own folder")
    elif (folder / MANIFEST).is_file():
        replay.show(folder, as_json)
    elif (folder / record.MANIFEST).is_file():
        advise.show(folder, as_json)
    elif (folder / impact_record.MANIFEST).is_file():
        impact.show(folder, as_json)
    elif (folder / admissions.MANIFEST).is_file():
        admission.show(admissions.read(folder), as_json)
    else:
        found = results.read(folder)
        build(found)
        announce_results(folder, as_json, terminal.table(found))


def _compare(first: Path, second: Path, out: Path, as_json: bool) -> None:
    from weighbridge.campaign import results
    from weighbridge.report import spelling, two_runs

    found = two_runs.compare(results.read(first), results.read(second))
    rows = [(each.figure, each.policy, *each.cells()) for each in found.changes]
    title = " and ".join(dict.fromkeys(map(spelling.measured_on, found.measured_on)))
    table = plain(("Figure", "Policy"), ("First", "Second", "Difference (95 %)"), rows, title)
    differing = f"{len(found.settings)} settings or versions differ; the report lists them."
    said = [found.answer, *found.problems, *([differing] if found.settings else [])]
    with results_folder.claimed(out):
        page = two_runs.write(found, out)
        announce(page, page.with_suffix(".json"), as_json, table, *said)
