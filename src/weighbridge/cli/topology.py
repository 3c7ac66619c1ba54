"""`topology plan`, `apply`, `export` and `show`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from weighbridge.cli import consent
from weighbridge.cli.check import Verdict, check_inventory
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.cli.target import AnyInventory, CloudName, connect
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.testbed.lab import DEFAULT_INVENTORY, Lab

if TYPE_CHECKING:
    from weighbridge.topology.declaration import Declaration

app = typer.Typer(no_args_is_help=True, help="The declared zones, aggregates and flavors, and the live ones.")

Prune = Annotated[
    bool, typer.Option("--prune", help="Also delete what the kit made and is no longer declared.")
]


def _checked(inventory: Path) -> tuple["Declaration", Verdict]:
    declared = check_inventory(verdict := Verdict(str(inventory), "inventory"))
    if verdict.errors:
        raise InputError("\n".join(verdict.errors))
    return declared, verdict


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
    found = Lab(inventory).plan_topology(prune)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _print(found)
    _stop_if_refused(found)


@app.command()
def apply(inventory: Inventory = DEFAULT_INVENTORY, prune: Prune = False, yes: consent.Yes = False) -> None:
    """Make the cloud match the inventory."""
    _checked(inventory)
    lab = Lab(inventory, stages := Stages())
    with lab.locked():
        _print(found := lab.plan_topology(prune))
        _stop_if_refused(found)
        if found["steps"] and not lab.on_lab_hosts:
            consent.ask(lab, f"This changes {lab.name} as listed.", yes)
        with stages:
            lab.apply_topology(prune)


@app.command()
def export(inventory: AnyInventory = None, cloud: CloudName = None) -> None:
    """Print a cloud's zones, aggregates and flavors as a file for group_vars/all."""
    from keystoneauth1.exceptions import ClientException
    from openstack.exceptions import SDKException

    from weighbridge.topology import export

    if inventory and cloud:
        raise InputError("give either --inventory or --cloud")
    if cloud:
        connection = connect(cloud)
    else:
        built = (lab := Lab(inventory or DEFAULT_INVENTORY)).cloud()
        lab.enter()
        connection = built.connect()
    try:
        text, left_out = export.export(connection.compute.aggregates(), connection.compute.flavors())
    except (SDKException, ClientException) as error:
        raise WeighbridgeError(f"the cloud cannot be read: {error}") from error
    print(text, end="")
    for line in left_out:
        typer.echo(f"warning: left out {line}", err=True)


@app.command()
def show(inventory: Inventory = DEFAULT_INVENTORY) -> None:
    """Draw what the inventory declares as a tree. Needs no cloud."""
    from weighbridge.topology.review import some

    declared, verdict = _checked(inventory)
    tree, zones = Tree(Text(str(inventory))), dict[str, Tree]()
    for host in sorted(declared.hosts, key=lambda name: (declared.zones_of(name), name)):
        (zone,) = declared.zones_of(host)
        if zone not in zones:
            zones[zone] = tree.add(Text(f"zone {zone}", "bold"))
        aggregates = ", ".join(name for name in declared.memberships[host] if not declared.is_zone(name))
        zones[zone].add(Text.assemble(host, (f"  in {aggregates}" if aggregates else "", "dim")))
    flavors = tree.add(Text("flavors", "bold"))
    for name, flavor in declared.flavors.items():
        hosts = f"  on {some(verdict.hosts_by_flavor[name])}" if verdict.hosts_by_flavor else ""
        flavors.add(
            Text.assemble(
                f"{name}: {flavor.vcpus} vCPU, {flavor.ram_mb} MB, {flavor.disk_gb} GB", (hosts, "dim")
            )
        )
    Console().print(tree)
