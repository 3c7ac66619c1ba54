"""`rebalance`."""

import json
import time
from typing import Annotated

import typer

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import DEFAULT_INVENTORY


def rebalance(
    inventory: Inventory = DEFAULT_INVENTORY,
    apply: Annotated[bool, typer.Option("--apply", help="Make the moves, by live migration.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Go on until Ctrl-C.")] = False,
    region: Annotated[
        str, typer.Option(help="Of a cloud that the kit built.", show_default="the first")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the moves that would relieve overloaded hosts. Stale telemetry or a failed move exits with 1."""
    from nova_loadaware.scheduling.move_text import Narrator, has_failed

    driver, narrator = open_testbed(inventory), Narrator()
    if region:
        driver.use_region(region)
    began, turn = time.monotonic(), driver.rebalance(apply)
    while True:
        for line in [json.dumps(turn)] if as_json else narrator.news(turn):
            print(line, flush=True)
        if not watch:
            raise typer.Exit(int(has_failed(turn)))
        time.sleep(max(turn["interval_s"] - (time.monotonic() - began), 1))
        began = time.monotonic()
        try:
            turn = driver.rebalance(apply)
        except WeighbridgeError as error:  # a controller that is away may come back
            turn |= {"moves": [], "settled": [], "restored": [], "held": None, "problem": str(error)}
