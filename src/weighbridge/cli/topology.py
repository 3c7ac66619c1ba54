"""`topology plan`, `apply`, `export` and `show`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from weighbridge.cli import consent, leftovers
from weighbridge.cli.check import Verdict, check_inventory
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.cli.target import AnyInventory, CloudName, cloud_from_environment, connect
from weighbridge.errors import InputError, WeighbridgeError, cloud_errors
from weighbridge.model.testbed import Testbed
from weighbridge.paths import DEFAULT_INVENTORY

app = typer.Typer(no_args_is_help=True, help="The declared topology, and the live one.")

Prune = Annotated[
    bool, typer.Option("--prune", help="Also delete what the kit made and is no longer declared.")
]


def _checked(inventory: Path) -> tuple[Testbed, Verdict]:
    testbed = check_inventory(verdict := Verdict(str(inventory), "inventory"))
    for line in verdict.warnings:
        typer.echo(f"warning: {line}", err=True)
    if verdict.errors:
        raise InputError("\n".join(verdict.errors))
    return testbed, verdict


def _print(found: dict[str, list[str]]) -> None:
    for label, key in ("", "steps"), ("left alone: ", "left"):
        for line in found[key]:
            print(label + line)
    if not any(found.values()):
        print("No difference.")


def _stop_if_refused(found: dict[str, list[str]]) -> None:
    if found["refusals"]:
        raise WeighbridgeError("\n- ".join(["this plan cannot be applied:", *found["refusals"]]))


@app.command()
def plan(inventory: Inventory = DEFAULT_INVENTORY, prune: Prune = False, as_json: AsJson = False) -> None:
    """Print what `apply` would do, in order, and change nothing."""
    _checked(inventory)
    found = leftovers.open_testbed(inventory).plan_topology(prune)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print(found)
    _stop_if_refused(found)


@app.command()
def apply(inventory: Inventory = DEFAULT_INVENTORY, prune: Prune = False, yes: consent.Yes = False) -> None:
    """Make the cloud match the inventory."""
    _checked(inventory)
    driver = leftovers.open_testbed(inventory, stages := Stages())
    with driver.locked():
        driver.custody.require_free()
        _print(found := driver.plan_topology(prune))
        _stop_if_refused(found)
        if found["steps"] and not driver.testbed.on_lab_hosts:
            consent.ask(driver, f"This changes {driver.name} as listed.", yes)
        with stages:
            driver.apply_topology(prune)


@app.command()
def export(inventory: AnyInventory = None, cloud: CloudName = None) -> None:
    """Print a cloud's topology as a file for group_vars/all."""

    from weighbridge.topology import export

    if inventory and cloud:
        raise InputError("give either --inventory or --cloud")
    if cloud := cloud or cloud_from_environment(inventory):
        regions, places = [connect(cloud)], {}
        leftovers.mention_in(regions[0])
    else:
        built = (driver := leftovers.open_testbed(inventory or DEFAULT_INVENTORY)).clouds()
        driver.enter()
        regions, places = [each.connect() for each in built], driver.places()
    with cloud_errors("the cloud cannot be read"):
        text, left_out = export.export(
            [each for region in regions for each in region.compute.aggregates()],
            [each for region in regions for each in region.compute.flavors()],
            places,
        )
    print(text, end="")
    for line in dict.fromkeys(left_out):
        typer.echo(f"warning: left out {line}", err=True)


@app.command()
def show(inventory: Inventory = DEFAULT_INVENTORY, as_json: AsJson = False) -> None:
    """Draw what the inventory declares as a tree. Needs no cloud."""
    testbed, verdict = _checked(inventory)
    from weighbridge.topology.review import flavors_of
    from weighbridge.topology.tree import tree

    if as_json:
        shown = {
            "hosts": testbed.facts,
            "places": testbed.layout.hosts,
            "aggregates": testbed.topology.aggregates,
            "flavors": flavors_of(testbed),
            "images": testbed.declared.topology_images,
            "networks": testbed.declared.topology_networks,
            "hosts_by_flavor": verdict.hosts_by_flavor,
        }
        print(json.dumps(shown, indent=2, default=vars))
    else:
        Console().print(tree(str(inventory), testbed, verdict.hosts_by_flavor))
