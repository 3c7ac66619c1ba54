"""`run`: from whatever there is to a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli import campaigning, results_folder
from weighbridge.cli.admission import admission
from weighbridge.cli.check import kind_of
from weighbridge.cli.consent import Yes
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.outcome import announce_results, reported_if_stopped
from weighbridge.cli.unixbench import SHA256_HELP, SOURCE_HELP
from weighbridge.errors import InputError
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.testbed.driver import policy_of

if TYPE_CHECKING:
    from weighbridge.campaign import Campaign
    from weighbridge.workloads.unixbench_source import Archive

_RESTORED = "The schedulers are back on their own settings. The kit's project stays until `weighbridge down`."


def _fetch_unixbench(campaign: "Campaign", source: str | None, sha256: str | None) -> "Archive | None":
    """Before the lab's network is entered, since no route leads out of it."""
    from weighbridge.workloads import unixbench, unixbench_source

    if campaign.unixbench == "required" and not source:
        raise InputError(
            f"{campaign.name} needs UnixBench, which the kit lacks. Add --unixbench {unixbench.URL}, "
            "or the path of your copy"
        )
    return unixbench_source.fetch(source, sha256) if source and campaign.unixbench != "never" else None


def run(
    campaign: Annotated[
        str, typer.Argument(help="One of the kit's campaigns, or a campaign file.")
    ] = "quick",
    inventory: Inventory = DEFAULT_INVENTORY,
    out: results_folder.Out = None,
    up: campaigning.Up = True,
    resume: results_folder.Resume = False,
    unixbench: Annotated[str | None, typer.Option(envvar="UNIXBENCH", help=SOURCE_HELP)] = None,
    unixbench_sha256: Annotated[str | None, typer.Option(envvar="UNIXBENCH_SHA256", help=SHA256_HELP)] = None,
    yes: Yes = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Resume, and repeat trials that failed or lacked telemetry.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring up whatever is missing, run a campaign and write its report. The lab stays up."""
    from weighbridge.campaign import definition, load, results, runner
    from weighbridge.report import problems, terminal
    from weighbridge.report.build import build

    if Path(campaign).is_file() and kind_of(Path(campaign)) == "admission campaign":
        if retry:
            raise InputError(f"--retry is for placement campaigns, and {campaign} is about admission")
        admission(campaign, inventory, out, up, resume, yes, as_json)
    loaded, resume = load(campaign), resume or retry
    archive = _fetch_unixbench(loaded, unixbench, unixbench_sha256)

    def report_so_far() -> list[str]:
        build(found := results.read(folder))
        return problems.coverage(found).shortfall

    with results_folder.for_run(loaded.name, out, resume) as claimed:
        folder = claimed.absolute()
        results.to_carry_on(folder, loaded, resume)  # refuses a wrong folder before a lab is built
        with (
            reported_if_stopped(folder, report_so_far),
            campaigning.testbed(inventory, loaded.region, yes, definition.find(campaign)) as (driver, stages),
        ):
            cloud = campaigning.enter(driver, stages, up)
            done = runner.run(
                loaded,
                cloud,
                driver,
                folder,
                stages,
                build,
                resume=resume,
                retry=retry,
                unixbench=archive,
                just_proven=up,
            )
    policy = policy_of(driver.confirmed_settings())
    notes = [f"The lab stays up, under {policy}, until `weighbridge down`." if policy else _RESTORED]
    if spoilt := ", ".join(map(str, sorted({trial.number for trial in done.trials} - done.kept(retry=True)))):
        notes.append(f"--retry repeats the trials that failed or lacked telemetry: {spoilt}")
    announce_results(folder, as_json, terminal.table(done), *notes)
    raise typer.Exit(1 if done.failed else 0)
