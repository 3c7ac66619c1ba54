"""`impact`."""

import re
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli import importing, results_folder
from weighbridge.cli.options import AsJson, seconds
from weighbridge.cli.outcome import announce_results
from weighbridge.cli.site import NovaConf, Region, reach_site
from weighbridge.cli.target import AnyInventory, CloudName, PrometheusUrl
from weighbridge.errors import InputError

_LONGEST_S = 366 * 86400


def impact(
    since: Annotated[str, typer.Option(metavar="TIME", help="Such as 7d, or 2027-01-04T09:00 in UTC.")],
    split: Annotated[
        str | None, typer.Option(metavar="TIME", help="Compare overload before and after this time.")
    ] = None,
    after: Annotated[
        str, typer.Option(help="For how long after a decision its two hosts are compared.")
    ] = "1h",
    threshold: Annotated[
        float,
        typer.Option(
            callback=importing.above_zero,
            help="A host is overloaded above this share of its CPU, disk or network.",
        ),
    ] = 0.9,
    inventory: AnyInventory = None,
    cloud: CloudName = None,
    prometheus: PrometheusUrl = None,
    nova_conf: NovaConf = None,
    decisions: Annotated[
        list[Path] | None,
        typer.Option(
            help="With --cloud: what `python -m nova_loadaware.decisions` printed. Once for each scheduler."
        ),
    ] = None,
    region: Region = "",
    out: results_folder.Out = None,
    as_json: AsJson = False,
) -> None:
    """Report what the plugin did, or in shadow mode would have done. Changes nothing in the cloud."""
    from pydantic import ValidationError

    from weighbridge.campaign.json_files import write_files
    from weighbridge.campaign.results import require_unused
    from weighbridge.inputs import read_bytes
    from weighbridge.operating.impact import measure
    from weighbridge.operating.impact_record import MANIFEST, Kept
    from weighbridge.report import spelling

    now = time.time()
    start, middle = _moment("--since", since, now), _moment("--split", split, now) if split else None
    if not now - _LONGEST_S <= start < now:
        raise InputError(f"--since {since} is not within the last year")
    if middle is not None and not start < middle < now:
        raise InputError(f"--split {split} is not between --since and now")
    if not (after_s := seconds("--after", after)):
        raise InputError("--after must be longer than 0")
    if bool(prometheus) != bool(decisions):
        raise InputError("give either --inventory, or --cloud, --prometheus and --decisions")
    kept = []
    for path in decisions or ():
        try:
            kept.append(Kept.model_validate_json(read_bytes(path)))
        except ValidationError as error:
            cause = error.errors()[0]
            where = ".".join(map(str, cause["loc"]))
            raise InputError(
                f"{path}: is not from nova_loadaware.decisions: {where} {cause['msg']}"
            ) from None

    with results_folder.for_run("impact", out) as folder:
        require_unused(folder)
        site, driver = reach_site(inventory, cloud, prometheus, nova_conf, region)
        measured_on = "Measured on a running cloud"
        if driver:
            kept = [Kept(**each) for each in driver.decisions(start)]
            measured_on = (
                spelling.measured_on(driver.testbed.guests) if driver.testbed.guests else measured_on
            )
        found = measure(site, kept, (start, now), middle, threshold, after_s, measured_on)
        write_files(folder, {MANIFEST: found.model_dump_json(indent=2)})
        show(folder, as_json)


def _moment(option: str, text: str, now: float) -> float:
    if re.fullmatch(r"[0-9]+[a-z]", text):
        return now - seconds(option, text)
    try:
        stated = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(
            f"{option} is {text!r}; give a time such as 2027-01-04T09:00, or an age such as 7d"
        ) from None
    return stated.replace(tzinfo=stated.tzinfo or UTC).timestamp()


def show(folder: Path, as_json: bool) -> None:
    from weighbridge.campaign.json_files import read_record
    from weighbridge.operating import impact_page, impact_record

    summary = impact_page.build(read_record(folder / impact_record.MANIFEST, impact_record.Impact), folder)
    announce_results(folder, as_json, impact_page.terminal(summary))
