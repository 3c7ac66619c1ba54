"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli import replay


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]) -> None:
    """Rebuild report.html and summary.json from a results folder."""
    # Imported here so that other commands do not wait for matplotlib.
    from rich.console import Console

    from weighbridge.campaign import results
    from weighbridge.replay.results import MANIFEST
    from weighbridge.report import terminal
    from weighbridge.report.build import build

    if (folder / MANIFEST).is_file():
        replay.show(folder)
        return
    found = results.read(folder)
    page = build(found)
    Console().print(terminal.table(found))
    print(f"Report: {page}")
