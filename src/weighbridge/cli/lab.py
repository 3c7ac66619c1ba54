"""`up`, `down`, `status` and `shell`."""

import os
import signal
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from weighbridge.cli.consent import Check, Yes, ask_to_remove, ask_to_switch
from weighbridge.cli.options import Inventory
from weighbridge.cli.progress import Stages
from weighbridge.errors import file_errors
from weighbridge.testbed.lab import DEFAULT_INVENTORY, Lab, policy_of

_READY = "Ready: a VM booted and answered on every compute"


def bring_up(lab: Lab) -> None:
    lab.progress(f"Bringing up the lab {lab.name}; the full log is {lab.log}", "")
    lab.up()
    if lab.kind == "quick":
        lab.progress(_READY, "")


def up(inventory: Inventory = DEFAULT_INVENTORY, check: Check = False, yes: Yes = False) -> None:
    """Build whatever the lab lacks, and prove that every compute boots a VM."""
    lab = Lab(inventory, stages := Stages())
    if check:
        lab.preview("site")
        return
    ask_to_switch(lab, yes)
    with stages, lab.locked():
        bring_up(lab)
        if lab.kind != "quick":
            from weighbridge.campaign import readiness

            lab.enter()
            for cloud in lab.clouds():
                readiness.prove(cloud, stages)
            stages(_READY)


def down(inventory: Inventory = DEFAULT_INVENTORY, check: Check = False, yes: Yes = False) -> None:
    """Remove the lab, or what the kit added to an existing cloud. Results, logs and cached images stay."""
    lab = Lab(inventory, stages := Stages())
    if check:
        lab.preview("destroy")
        return
    ask_to_remove(lab, yes)
    with stages:
        lab.down()
    print(f"The kit has left {lab.name}." if lab.kind == "existing" else f"The lab {lab.name} is down.")


def status(inventory: Inventory = DEFAULT_INVENTORY) -> None:
    """Show each compute's VMs and load, and anything that is not running. Exits with 1 if there is any."""
    from weighbridge.campaign.results import RESOURCES
    from weighbridge.campaign.telemetry import Telemetry
    from weighbridge.testbed.status import inspect

    lab = Lab(inventory)
    if not lab.is_built:
        state = "partly built: run `up` to finish it, or `down`" if lab.state_dir.exists() else "down"
        print(f"The lab {lab.name} is {state}.")
        raise typer.Exit(1)
    clouds, problems = lab.clouds(), []
    lab.enter()
    numbers = (Column(name, justify="right") for name in ("VMs", *RESOURCES.values()))
    table = Table("Compute", "Aggregates", *numbers, box=box.SIMPLE_HEAD)
    for cloud in clouds:
        found, reading = inspect(lab, cloud), Telemetry(cloud).current()
        problems += [*found.problems, *filter(None, [reading.gaps])]
        for host, compute in cloud.computes.items():
            loads = ("-" if share is None else f"{share:.0%}" for share in reading.load[host].values())
            name = f"{host} in {cloud.region}" if len(clouds) > 1 else host
            table.add_row(name, ", ".join(compute.aggregates), str(found.vms.get(host, "-")), *loads)
    console = Console(markup=False, highlight=False)
    about = f"cgroup {cloud.versions['cgroup']}, emulated guests, " if lab.kind == "quick" else ""
    console.print(
        f"The lab {lab.name} is {'degraded' if problems else 'up'}: "
        f"{about}policy {policy_of(lab.confirmed_settings()) or 'not set'}."
    )
    console.print(table)
    for problem in problems:
        console.print(problem, style="yellow", soft_wrap=True)
    raise typer.Exit(1 if problems else 0)


def shell(
    command: Annotated[list[str] | None, typer.Argument(help="After --; by default, your shell.")] = None,
    inventory: Inventory = DEFAULT_INVENTORY,
) -> None:
    """Run a command inside the lab's network, with its credentials, openstack and Ansible."""
    lab = Lab(inventory)
    environment = lab.shell_environment()  # first, since it may install, which needs the machine's network
    lab.enter()
    command = command or [os.environ.get("SHELL", "/bin/bash")]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    with file_errors(f"cannot run {command[0]}"):
        os.execvpe(command[0], command, environment)
