"""`calibrate`."""

import json

from rich import box
from rich.console import Console
from rich.table import Column, Table

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.testbed.driver import DEFAULT_INVENTORY


def calibrate(
    inventory: Inventory = DEFAULT_INVENTORY,
    as_json: AsJson = False,
) -> None:
    """Measure idle computes' disk and network capacity with fio and iperf3. The inventory is not changed."""
    with Stages() as stages:
        driver = open_testbed(inventory, stages)
        measured = driver.calibrate()
    if as_json:
        print(
            json.dumps(
                {
                    host: {key: round(ways.capacity, 1) for key, ways in found.items()}
                    for host, found in measured.items()
                }
            )
        )
        return
    declared = {host: compute for cloud in driver.clouds() for host, compute in cloud.computes.items()}
    numbers = (
        Column(name, justify="right") for name in ("Read or in", "Write or out", "Capacity", "Declared")
    )
    table = Table("Compute", "Key", *numbers, box=box.SIMPLE_HEAD)
    for host, found in measured.items():
        for key, ways in found.items():
            figures = (*ways, ways.capacity, getattr(declared[host], key))
            table.add_row(host, key, *(f"{figure:,.1f}" for figure in figures))
    Console().print(table)
