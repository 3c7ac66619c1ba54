"""`calibrate`."""

import json

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.cli.progress import Stages
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.terminal import plain, show


def calibrate(inventory: Inventory = DEFAULT_INVENTORY, as_json: AsJson = False) -> None:
    """Measure idle computes' disk and network capacity with fio and iperf3. The inventory is not changed."""
    with Stages() as stages:
        driver = open_testbed(inventory, stages)
        measured = driver.calibrate()
    if as_json:
        rounded = {
            host: {key: round(ways.capacity, 1) for key, ways in found.items()}
            for host, found in measured.items()
        }
        print(json.dumps(rounded))
        return
    declared = {host: compute for cloud in driver.clouds() for host, compute in cloud.computes.items()}
    rows = (
        (host, key, *(f"{figure:,.1f}" for figure in (*ways, ways.capacity, getattr(declared[host], key))))
        for host, found in measured.items()
        for key, ways in found.items()
    )
    show(plain(("Compute", "Key"), ("Read or in", "Write or out", "Capacity", "Declared"), rows))
