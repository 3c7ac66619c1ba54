"""The cloud that `doctor` or `impact` looks at, which need never have seen the kit."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nova_loadaware.options import GROUP
from weighbridge.cli.leftovers import open_testbed
from weighbridge.cli.target import cloud_from_environment, connect
from weighbridge.errors import InputError
from weighbridge.paths import DEFAULT_INVENTORY
from weighbridge.testbed import logins
from weighbridge.testbed.driver import Driver

if TYPE_CHECKING:
    from weighbridge.operating.site import Site

NovaConf = Annotated[
    Path | None,
    typer.Option(help="With --cloud: the scheduler's nova.conf, for its weighers and the plugin's options."),
]
Region = Annotated[str, typer.Option(help="The region to look at.", show_default="the first")]


def reach_site(
    inventory: Path | None, cloud: str | None, prometheus: str | None, nova_conf: Path | None, region: str
) -> tuple["Site", Driver | None]:
    from weighbridge import policy_files
    from weighbridge.importers.prometheus import Prometheus
    from weighbridge.operating.site import Site

    if inventory and (cloud or prometheus or nova_conf):
        raise InputError("give either --inventory, or --cloud and --prometheus")
    if prometheus:
        stated = policy_files.scheduling_sections(nova_conf) if nova_conf else {}
        return Site(connect(cloud, region), Prometheus(prometheus), stated), None
    if cloud or nova_conf or cloud_from_environment(inventory):
        raise InputError("a cloud without an inventory needs --prometheus, the address of its Prometheus")
    driver = open_testbed(inventory or DEFAULT_INVENTORY)
    if region:
        driver.use_region(region)
    stated, options = driver.scheduling_sections(), driver.testbed.regions[driver.region].options
    stated[GROUP] = options | stated[GROUP]
    connection = logins.to_regions(driver)[driver.region]
    return Site(connection, Prometheus(options.get("prometheus_url", ""), stated[GROUP]), stated), driver
