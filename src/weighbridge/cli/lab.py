"""`up`, `down` and `shell`."""

import os
import signal
import sys
from typing import Annotated

import typer

from weighbridge.cli.check import approve
from weighbridge.cli.consent import Check, Yes, ask_to_remove, ask_to_switch
from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import Inventory
from weighbridge.cli.progress import Stages
from weighbridge.errors import WeighbridgeError, file_errors
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.provision.commands import succeeds
from weighbridge.testbed.driver import Driver

_READY = "Ready: a VM booted and answered on every compute"


def build_image_through_sudo(driver: Driver, stages: Stages) -> None:
    """Asks for a password only after trying without, since an image that is cached takes no root."""
    try:
        driver.build_guest_image()
    except WeighbridgeError as error:
        is_refused = any((driver.testbed.refusals | {"logins": []}).values())  # the deploy makes those
        if is_refused or succeeds("env", "sudo", "--reset-timestamp", "--non-interactive", "true"):
            raise
        why = "Building the guests' image takes root on this machine, once"
        if not sys.stdin.isatty():
            raise WeighbridgeError(f"{error}\n{why}. Run this in a terminal, where sudo can ask.") from error
        with stages.paused():
            stages(f"{why}. The BECOME password is your password for sudo")
            driver.build_guest_image(ask_for_password=True)


def bring_up(driver: Driver, stages: Stages) -> None:
    driver.progress(f"Bringing up the lab {driver.name}; the full log is {driver.log}", "")
    if driver.kind == "quick" and not driver.is_built:
        driver.progress(f"Building it takes about {driver.build_minutes:.0f} min on two cores", "")
    if os.geteuid() != 0:
        build_image_through_sudo(driver, stages)
    driver.up()
    if driver.kind == "quick":
        driver.progress(_READY, "")


def up(inventory: Inventory = DEFAULT_INVENTORY, check: Check = False, yes: Yes = False) -> None:
    """Build whatever the lab lacks, and prove that every compute boots a VM."""
    driver = open_testbed(inventory, stages := Stages())
    approve(inventory)
    if check:
        driver.preview("site")
        return
    ask_to_switch(driver, yes)
    ready = _READY
    with stages, driver.locked():
        driver.recover()
        bring_up(driver, stages)
        if driver.kind != "quick":
            from weighbridge.campaign import readiness

            driver.enter()
            for cloud in driver.clouds():
                if readiness.prove(cloud, stages).skipped:
                    ready = f"{_READY} that was not skipped"
            stages(ready)


def down(inventory: Inventory = DEFAULT_INVENTORY, check: Check = False, yes: Yes = False) -> None:
    """Remove the lab, or what the kit added to an existing cloud. Results, logs and cached images stay."""
    driver = open_testbed(inventory, stages := Stages())
    if check:
        driver.preview("destroy")
        return
    ask_to_remove(driver, yes)
    with stages, driver.locked():
        if driver.kind == "existing":
            driver.custody.settle()
        else:  # what a killed campaign left goes with the cloud
            driver.custody.require_free()
        driver.down()
    print(
        f"The kit has left {driver.name}." if driver.kind == "existing" else f"The lab {driver.name} is down."
    )


def shell(
    command: Annotated[list[str] | None, typer.Argument(help="After --; by default, your shell.")] = None,
    inventory: Inventory = DEFAULT_INVENTORY,
) -> None:
    """Run a command inside the lab's network, with its credentials, openstack and Ansible."""
    driver = open_testbed(inventory)
    environment = driver.shell_environment()  # first, since it may install, which needs the machine's network
    driver.enter()
    command = command or [os.environ.get("SHELL", "/bin/bash")]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    with file_errors(f"cannot run {command[0]}"):
        os.execvpe(command[0], command, environment)
