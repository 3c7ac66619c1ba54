"""Every command tells of a campaign that was killed, and of the way back."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from weighbridge.errors import WeighbridgeError, cloud_errors
from weighbridge.testbed import custody, unfinished
from weighbridge.testbed.ansible import Progress
from weighbridge.testbed.driver import Driver

if TYPE_CHECKING:
    from openstack.connection import Connection

    from weighbridge.campaign.claim import Claim


def mention_local() -> None:
    for each in unfinished.on_this_machine():
        _killed(f"on {each.testbed}", each.inventory)


def open_testbed(inventory: Path, progress: Progress | None = None) -> Driver:
    driver = Driver(inventory, progress) if progress else Driver(inventory)
    _mention(driver.custody.look(), str(inventory))
    return driver


def mention_in(connection: "Connection") -> None:
    """For a cloud that is reached without an inventory. Its faults are for the command itself to report."""
    from weighbridge.campaign import claim

    with suppress(WeighbridgeError), cloud_errors("the claim"):
        _mention(claim.read(connection), "INVENTORY")


def _mention(found: "Claim | None", inventory: str) -> None:
    if not found or any(each.claim == found.id for each in unfinished.on_this_machine()):
        return
    if found.has_lapsed:
        _killed(f"on this cloud, {found},", inventory)
    else:
        print(f"note: {custody.running(found)}. {_way_back(inventory, 'After a kill,')}", file=sys.stderr)


def _killed(where: str, inventory: str) -> None:
    print(
        f"warning: a campaign {where} was killed or could not clean up, so the schedulers may still run a "
        f"trial's policy and short windows. {_way_back(inventory, 'To put them back,')}",
        file=sys.stderr,
    )


def _way_back(inventory: str, when: str) -> str:
    return f"{when} run: {shlex.join(['weighbridge', 'policy', 'restore', '-i', inventory])}"
