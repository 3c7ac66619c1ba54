"""`run`: from whatever there is to a report."""

import glob
import os
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from weighbridge.cli.consent import Yes, ask_to_switch
from weighbridge.cli.lab import bring_up
from weighbridge.cli.options import Inventory
from weighbridge.cli.progress import Stages
from weighbridge.errors import InputError
from weighbridge.testbed.lab import DEFAULT_INVENTORY, Lab, policy_of

if TYPE_CHECKING:
    from weighbridge.campaign import Campaign

_RESULTS = Path("results")


def _hand_to_sudo_user(paths: list[Path]) -> None:
    if "SUDO_UID" in os.environ:
        for path in paths:
            os.chown(path, int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]), follow_symlinks=False)


def _tree(folder: Path) -> set[Path]:
    return {path for path in (*folder.parents, folder, *folder.rglob("*")) if path.exists()}


def _usual_folder(name: str, resume: bool) -> Path:
    if not resume:
        return _RESULTS / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    if runs := sorted(_RESULTS.glob(f"{glob.escape(name)}-{'[0-9]' * 8}-{'[0-9]' * 6}")):
        return runs[-1]
    raise InputError(f"{_RESULTS.absolute()} has no run of {name} to resume; name its folder with --out")


def _unixbench_source(campaign: "Campaign", source: str | None, sha256: str | None) -> tuple[str, str] | None:
    """Where the archive is, and the checksum that it must have."""
    from weighbridge.workloads import unixbench

    if campaign.unixbench == "required" and not source:
        raise InputError(
            f"{campaign.name} needs UnixBench, which the kit lacks. Add --unixbench {unixbench.URL}, "
            "or the path of a copy of that archive"
        )
    if campaign.unixbench == "never" or not source:
        return None
    if sha256 and not re.fullmatch(r"[0-9a-fA-F]{64}", sha256):
        raise InputError(f"--unixbench-sha256 is {sha256!r}, and not 64 hexadecimal digits")
    if "://" in source:
        return source, (sha256 or unixbench.SHA256).lower()
    try:
        archive = unixbench.Archive.of(Path(source).absolute())
    except OSError as error:
        raise InputError(f"--unixbench {source}: {error.strerror}") from error
    if sha256 and sha256.lower() != archive.sha256:
        raise InputError(f"{source} has the SHA-256 {archive.sha256}, and not {sha256}")
    return archive.path.as_uri(), archive.sha256


def run(
    campaign: Annotated[
        str, typer.Argument(help="One of the kit's campaigns, or a campaign file.")
    ] = "quick",
    inventory: Inventory = DEFAULT_INVENTORY,
    out: Annotated[
        Path | None, typer.Option(help="The results folder.", show_default="results/NAME-TIME")
    ] = None,
    up: Annotated[bool, typer.Option(help="First build what is missing and prove the lab ready.")] = True,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on in --out, or in this campaign's newest folder.")
    ] = False,
    unixbench: Annotated[
        str | None, typer.Option(envvar="UNIXBENCH", help="UnixBench's archive: a file or a URL.")
    ] = None,
    unixbench_sha256: Annotated[
        str | None,
        typer.Option(
            envvar="UNIXBENCH_SHA256", help="Its checksum.", show_default="for a URL, the release's"
        ),
    ] = None,
    yes: Yes = False,
) -> None:
    """Bring up whatever is missing, run a campaign and write its report. The lab stays up."""
    from weighbridge.campaign import load, plan, results, runner
    from weighbridge.report import terminal

    loaded = load(campaign)
    source = _unixbench_source(loaded, unixbench, unixbench_sha256)
    out = (out or _usual_folder(loaded.name, resume)).absolute()
    earlier = results.to_carry_on(out, loaded, resume)
    print(plan.describe(loaded, earlier.finished if earlier else set(), bool(source)), file=sys.stderr)
    lab = Lab(inventory, stages := Stages())
    if loaded.region:
        lab.use_region(loaded.region)
    ask_to_switch(lab, yes)
    with stages, lab.only_campaign(), lab.locked(), lab.policy_restored():
        archive = lab.fetch_unixbench(*source) if source else None
        if up:
            bring_up(lab)
        cloud = lab.cloud()
        lab.enter()
        lab.progress = lambda play, task: stages.step(task)
        before = _tree(out) - (set(out.rglob("*")) if resume else set())
        try:
            done = runner.run(
                loaded, cloud, lab, out, stages, resume=resume, unixbench=archive, just_proven=up
            )
        finally:
            _hand_to_sudo_user(list(_tree(out) - before))
    Console().print(terminal.table(done))
    if policy := policy_of(lab.confirmed_settings()):
        print(f"The lab stays up, under {policy}, until `weighbridge down`.")
    else:
        print(
            "The schedulers are back on their own settings. The kit's project stays until `weighbridge down`."
        )
    print(f"Report: {out / 'report.html'}")
    raise typer.Exit(1 if done.failed else 0)
