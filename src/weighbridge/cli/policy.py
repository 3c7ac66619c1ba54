"""`weighbridge policy`."""

import dataclasses
import json
from typing import Annotated

import typer

from nova_loadaware import policies
from weighbridge.cli.consent import Check, Yes, ask_to_switch
from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.testbed.driver import policy_of

app = typer.Typer(no_args_is_help=True, help="Switch, show or restore the scheduler's policy.")


@app.command("set")
def switch(
    name: Annotated[
        str,
        typer.Argument(
            help=f"{', '.join(policies.NAMES)}, a policy file or a nova.conf. +filter adds the load filter, "
            "and +rebalance a service that moves running VMs."
        ),
    ],
    inventory: Inventory = DEFAULT_INVENTORY,
    check: Check = False,
    yes: Yes = False,
) -> None:
    """Switch the policy, and confirm that the running scheduler uses it."""
    from weighbridge import policy_files

    policy = policy_files.load(name)
    driver = open_testbed(inventory, stages := Stages())
    if check:
        driver.preview_policy(policy)
        return
    ask_to_switch(driver, yes, policies.parse(policy).rebalances)
    with stages, driver.locked():
        driver.custody.settle()
        settings = driver.set_policy(policy)
    print(f"The scheduler runs {policy_of(settings)}.")


@app.command()
def pack(file: Annotated[str, typer.Argument(help="A policy file or a nova.conf.")]) -> None:
    """Print a policy file with its package as JSON, for the playbooks' scheduler_definition_file."""
    from weighbridge import policy_files

    print(json.dumps(dataclasses.asdict(policies.parse(policy_files.load(file)).definition)))


@app.command()
def restore(inventory: Inventory = DEFAULT_INVENTORY, yes: Yes = False) -> None:
    """After a campaign was killed: put the schedulers back as it found them, and remove what it left."""
    driver = open_testbed(inventory, stages := Stages())
    ask_to_switch(driver, yes)
    with stages, driver.locked():
        driver.custody.restore()
    policy = policy_of(driver.confirmed_settings())
    print(f"The scheduler runs {policy}." if policy else "No trial's policy is left on the schedulers.")


@app.command()
def show(inventory: Inventory = DEFAULT_INVENTORY, as_json: AsJson = False) -> None:
    """Ask the running scheduler for its policy, and print its settings."""
    settings = open_testbed(inventory).running_settings()
    if as_json:
        print(json.dumps({"policy": policy_of(settings), "settings": settings}))
    else:
        print(settings, end="")
