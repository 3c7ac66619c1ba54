"""`status`."""

import json
from typing import Any

import typer

from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.options import AsJson, Inventory
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.terminal import plain, show
from weighbridge.testbed.driver import Driver, policy_of


def status(inventory: Inventory = DEFAULT_INVENTORY, as_json: AsJson = False) -> None:
    """Show each compute's VMs and load, and anything that is not running. Exits with 1 if there is any."""
    driver = open_testbed(inventory)
    found = _survey(driver)
    if as_json:
        print(json.dumps(found))
    elif found["state"] == "down":
        print(f"The lab {driver.name} is down.")
    elif found["state"] == "partly built":
        print(f"The lab {driver.name} is partly built: run `up` to finish it, or `down`.")
    else:
        _show(driver, found)
    raise typer.Exit(0 if found["state"] == "up" else 1)


def _survey(driver: Driver) -> dict[str, Any]:
    from weighbridge.campaign.telemetry import Telemetry
    from weighbridge.testbed.status import inspect

    state = "partly built" if driver.state_dir.exists() else "down"
    computes: dict[str, dict[str, Any]] = {}
    problems: list[str] = []
    if driver.is_built:
        clouds = driver.clouds()
        driver.enter()
        for cloud in clouds:
            found, reading = inspect(driver, cloud), Telemetry(cloud).current()
            problems += [*found.problems, *filter(None, [reading.gaps])]
            for host, compute in cloud.computes.items():
                about = {"region": cloud.region, "aggregates": compute.aggregates}
                computes[host] = about | {"vms": found.vms.get(host), "load": reading.load[host]}
        state = "degraded" if problems else "up"
    policy = policy_of(driver.confirmed_settings()) or None
    return {"name": driver.name, "state": state, "policy": policy, "computes": computes, "problems": problems}


def _show(driver: Driver, found: dict[str, Any]) -> None:
    from weighbridge.campaign.results import RESOURCES

    has_regions = len(driver.regions) > 1
    rows = (
        (
            f"{host} in {each['region']}" if has_regions else host,
            ", ".join(each["aggregates"]),
            "-" if each["vms"] is None else str(each["vms"]),
            *("-" if share is None else f"{share:.0%}" for share in each["load"].values()),
        )
        for host, each in found["computes"].items()
    )
    about = ""
    if driver.kind == "quick":
        cloud = driver.cloud()
        about = f"cgroup {cloud.versions['cgroup']}, {cloud.measured_on} guests, "
    show(f"The lab {driver.name} is {found['state']}: {about}policy {found['policy'] or 'not set'}.")
    show(plain(("Compute", "Aggregates"), ("VMs", *RESOURCES.values()), rows))
    show(*found["problems"], style="yellow")
