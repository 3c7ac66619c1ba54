"""`unixbench`: UnixBench alone, in one VM."""

import json
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.errors import InputError, cloud_errors
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.terminal import plain, show

if TYPE_CHECKING:
    from weighbridge.workloads.guest import Guest
    from weighbridge.workloads.unixbench import Score
    from weighbridge.workloads.unixbench_source import Archive

SOURCE_HELP = "UnixBench: a tar or zip archive, its URL, a checkout or a folder."
SHA256_HELP = "The checksum that the archive must have."
_SCRATCH = "/var/tmp"  # in the guest; /tmp may be in RAM, which would flatter the file tests
_GUESTS = {
    "hardware": "a VM on hardware",
    "kvm": "a KVM guest",
    "container": "a container guest",
    "emulated": "an emulated guest",
    None: "a guest of a kind that is not known",
}


def unixbench(
    vm: Annotated[
        str, typer.Argument(help="A VM's name or id. If there is none, one is started and then deleted.")
    ],
    source: Annotated[str | None, typer.Option("--from", envvar="UNIXBENCH", help=SOURCE_HELP)] = None,
    sha256: Annotated[str | None, typer.Option(envvar="UNIXBENCH_SHA256", help=SHA256_HELP)] = None,
    inventory: Inventory = DEFAULT_INVENTORY,
    flavor: Annotated[str, typer.Option(help="Of a VM that has to be started.")] = "small",
    copies: Annotated[int, typer.Option(min=1, help="How many of each test run at once.")] = 1,
    iterations: Annotated[int, typer.Option(min=1, help="UnixBench's own default is 10.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Run UnixBench in one VM, and print its score."""
    from weighbridge.cli.named_vm import reached
    from weighbridge.workloads.unixbench import URL
    from weighbridge.workloads.unixbench_source import fetch

    if not source:
        raise InputError(f"the kit does not carry UnixBench. Add --from {URL}, or the path of your copy")
    archive = fetch(source, sha256)  # now, since no route leads out of a lab's network
    driver = open_testbed(inventory, stages := Stages())
    cloud = driver.cloud()
    with stages, driver.campaign():
        driver.claim()
        driver.enter()
        with cloud_errors(f"the cloud {cloud.name}"), reached(cloud, vm, flavor, stages) as found:
            scores = _run(archive, vm, found.guest, copies, iterations, stages)
    program, measured_on = archive.program, None if cloud.probe_first else cloud.measured_on
    if as_json:
        where = {"vm": vm, "host": found.host, "measured_on": measured_on}
        what = {"program": {"label": program.label, **program.model_dump()}, "iterations": iterations}
        print(json.dumps(where | what | {"scores": [score.model_dump() for score in scores]}))
        return
    for score in scores:
        show(plain(["Test"], ["Index"], ((test, f"{index:,.1f}") for test, index in score.tests.items())))
        print(f"{program.label} in {vm}, {_GUESTS[measured_on]} on {found.host}: {score}")


def _run(
    archive: "Archive", vm: str, guest: "Guest", copies: int, iterations: int, say: Callable[[str], None]
) -> list["Score"]:
    """In a folder of its own, so that a VM that stays is left as it was."""
    from weighbridge.workloads import definition, unixbench_run
    from weighbridge.workloads.guest import CommandError

    folder = f"{_SCRATCH}/unixbench-{secrets.token_hex(8)}"
    workload = definition.load("unixbench")
    assert workload.timeout_s
    workload = workload.model_copy(update={"timeout_s": workload.timeout_s * iterations})
    variables = {"FOLDER": folder, "COPIES": str(copies), "ITERATIONS": str(iterations)}
    with tempfile.TemporaryDirectory() as logs:
        try:
            log = Path(logs, "unixbench")
            return unixbench_run.run(archive, workload, {vm: guest}, lambda _: log, say, variables)[vm]
        finally:
            with suppress(CommandError):  # the scores, or the first error, matter more
                guest.run(f"rm -rf {folder}")
