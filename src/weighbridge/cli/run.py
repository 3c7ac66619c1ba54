"""`run`: from whatever there is to a report."""

import os
import time
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from weighbridge.cli.lab import bring_up
from weighbridge.cli.options import Inventory
from weighbridge.cli.progress import Stages
from weighbridge.testbed.lab import DEFAULT_INVENTORY, Lab


def _hand_to_sudo_user(paths: list[Path]) -> None:
    if "SUDO_UID" in os.environ:
        for path in paths:
            os.chown(path, int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]), follow_symlinks=False)


def _tree(folder: Path) -> set[Path]:
    return {path for path in (*folder.parents, folder, *folder.rglob("*")) if path.exists()}


def run(
    campaign: Annotated[
        str, typer.Argument(help="One of the kit's campaigns, or a campaign file.")
    ] = "quick",
    inventory: Inventory = DEFAULT_INVENTORY,
    out: Annotated[
        Path | None, typer.Option(help="The results folder.", show_default="results/NAME-TIME")
    ] = None,
    up: Annotated[bool, typer.Option(help="First build what is missing and prove the lab ready.")] = True,
) -> None:
    """Bring up whatever is missing, run a campaign and write its report. The lab stays up."""
    from weighbridge.campaign import load, results, runner
    from weighbridge.report import terminal

    loaded = load(campaign)
    out = (out or Path("results", f"{loaded.name}-{time.strftime('%Y%m%d-%H%M%S')}")).absolute()
    results.require_unused(out)
    with Stages() as stages:
        lab = Lab(inventory, stages)
        with lab.locked():
            if up:
                bring_up(lab)
            cloud = lab.cloud()
            lab.enter()
            lab.progress = lambda play, task: stages.step(task)
            before = _tree(out)
            try:
                done = runner.run(loaded, cloud, lab, out, stages)
            finally:
                _hand_to_sudo_user(list(_tree(out) - before))
    Console().print(terminal.table(done))
    print(f"The lab stays up, under {loaded.policies[-1]}, until `weighbridge down`.")
    print(f"Report: {out / 'report.html'}")
    raise typer.Exit(1 if done.failed else 0)
