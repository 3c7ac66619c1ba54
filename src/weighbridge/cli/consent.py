"""Asking before a change that other people will feel."""

import sys
from typing import Annotated

import typer

from weighbridge.errors import WeighbridgeError
from weighbridge.testbed.driver import Driver

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before changing a shared or real cloud.")]
Check = Annotated[
    bool, typer.Option("--check", help="On an existing cloud: show each change, and make none.")
]


def ask(driver: Driver, what: str, yes: bool) -> None:
    if not yes and not (sys.stdin.isatty() and typer.confirm(f"{what} Go on?", err=True)):
        raise WeighbridgeError(f"nothing was changed. {what} To agree beforehand, add --yes")
    driver.consent_given = True


def ask_to_switch(driver: Driver, yes: bool, with_moves: bool = False) -> None:
    if driver.kind == "existing":
        what = f"This restarts the schedulers of {driver.name}, and changes where every tenant's VMs go."
        ask(driver, what + " It also starts a service that migrates running VMs." * with_moves, yes)
    elif yes:
        driver.consent_given = True  # Kolla's playbook asks before it changes what a server already has


def ask_to_remove(driver: Driver, yes: bool) -> None:
    what = f"This destroys the cloud {driver.name}, with its databases and images, on real machines."
    if driver.kind == "existing":
        what = (
            f"This removes the kit's project and plugin from {driver.name}, and may restart its schedulers."
        )
    if not driver.testbed.on_lab_hosts:
        ask(driver, what, yes)
