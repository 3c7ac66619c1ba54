"""What `run` and `admission` share: the testbed while a campaign has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli.check import approve
from weighbridge.cli.consent import ask_to_switch
from weighbridge.cli.lab import bring_up
from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.progress import Stages
from weighbridge.testbed.driver import Driver

if TYPE_CHECKING:
    from weighbridge.cloud import Cloud

Up = Annotated[bool, typer.Option(help="First build what is missing and prove the lab ready.")]


@contextmanager
def testbed(
    inventory: Path,
    region: str | None,
    yes: bool,
    campaign: Path | None = None,  # noqa: PT028
) -> Iterator[tuple[Driver, Stages]]:
    driver = open_testbed(inventory, stages := Stages())
    approve(inventory, campaign)
    if region:
        driver.use_region(region)
    ask_to_switch(driver, yes)
    with stages, driver.campaign():
        yield driver, stages


def enter(driver: Driver, stages: Stages, up: bool) -> "Cloud":
    # The kit's own cloud may not exist yet, and what `up` sets there is to last. A visit's ends with it.
    if up and driver.kind != "existing":
        driver.recover()
        bring_up(driver, stages)
    elif not up:
        driver.cloud()  # refuses a testbed that is not up
    driver.claim()
    if up and driver.kind == "existing":
        bring_up(driver, stages)
    cloud = driver.cloud()
    driver.enter()
    driver.progress = lambda play, task: stages.step(task)
    return cloud
