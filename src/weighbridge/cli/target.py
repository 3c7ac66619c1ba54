"""The cloud that a reading command is pointed at: a lab by its inventory, or any by clouds.yaml."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from weighbridge.cli.leftovers import mention_in, open_testbed
from weighbridge.errors import InputError, cloud_errors
from weighbridge.model.inventory import Exporter as ExporterName
from weighbridge.paths import DEFAULT_INVENTORY, state_dir
from weighbridge.testbed.driver import Driver

if TYPE_CHECKING:
    from openstack.connection import Connection

    from weighbridge.cloud import Cloud, Compute
    from weighbridge.importers.prometheus import Prometheus

AnyInventory = Annotated[
    Path | None,
    typer.Option("--inventory", "-i", help="A lab's inventory.", show_default="inventories/local"),
]
CloudName = Annotated[
    str | None,
    typer.Option(help="Instead of a lab: an administrator's entry in clouds.yaml.", show_default="OS_CLOUD"),
]
PrometheusUrl = Annotated[
    str | None,
    typer.Option(
        help="That cloud's. PROMETHEUS_USERNAME, PROMETHEUS_PASSWORD, PROMETHEUS_TOKEN_FILE, "
        "PROMETHEUS_CA_FILE, PROMETHEUS_CERT_FILE, PROMETHEUS_KEY_FILE, PROMETHEUS_TENANT and "
        "PROMETHEUS_TIMEOUT apply."
    ),
]
Exporter = Annotated[
    ExporterName | None,
    typer.Option(help="Whose libvirt exporter is scraped.", show_default="kolla; on a lab, debian"),
]


@dataclass(frozen=True)
class Target:
    connection: "Connection"
    prometheus: "Prometheus"
    exporter: ExporterName
    computes: "dict[str, Compute]" = field(default_factory=dict)  # as an inventory declares them
    driver: Driver | None = None


def connect(cloud: str | None, region: str | None = None) -> "Connection":
    import openstack
    from keystoneauth1.exceptions import ClientException

    try:
        if region:  # as an override, since clouds.yaml may list other regions
            entry = openstack.config.get_cloud_region(cloud=cloud, api_timeout=180)
            entry.config["region_name"] = region
            return openstack.connection.Connection(config=entry)
        return openstack.connect(cloud=cloud, api_timeout=180)
    except (openstack.exceptions.SDKException, ClientException) as error:
        raise InputError(f"no cloud to read; give --cloud, or set OS_CLOUD: {error}") from error


def cloud_from_environment(inventory: Path | None) -> str | None:
    """OS_CLOUD gives way to -i, and to the default lab while that is up."""
    has_lab = (state_dir() / DEFAULT_INVENTORY.name / "cloud.json").exists()
    return None if inventory or has_lab else os.environ.get("OS_CLOUD")


def reach(
    inventory: Path | None, cloud: str | None, prometheus: str | None, exporter: ExporterName | None
) -> Target:
    """The first region. Enters the lab's network, if it is a lab."""
    from weighbridge.importers.prometheus import Prometheus

    if inventory and (cloud or prometheus):
        raise InputError("give either --inventory, or --cloud and --prometheus")
    if prometheus:
        target = Target(connect(cloud), Prometheus(prometheus), exporter or "kolla")
        mention_in(target.connection)
        return target
    if cloud := cloud or cloud_from_environment(inventory):
        raise InputError(f"--cloud {cloud} needs --prometheus, the address of its Prometheus")
    driver = open_testbed(inventory or DEFAULT_INVENTORY)
    built = driver.cloud()
    driver.enter()
    return _of_testbed(driver, built, exporter or built.guest_exporter)


def _of_testbed(driver: Driver, built: "Cloud", exporter: ExporterName) -> Target:
    from weighbridge.importers.prometheus import Prometheus

    return Target(built.connect(), Prometheus.of(built), exporter, built.computes, driver)


def regions_of(first: Target, cloud: str | None) -> dict[str, Target]:
    """Each region that has a Nova, by name. Without an inventory, they share the one Prometheus."""
    if first.driver:
        clouds = first.driver.clouds() if first.driver.kind != "existing" else []
        found = {str(each.region): _of_testbed(first.driver, each, first.exporter) for each in clouds}
    else:
        with cloud_errors("cannot list the cloud's regions"):
            session = first.connection.session
            catalog = first.connection.service_catalog if hasattr(session.auth, "get_access") else []
        endpoints = (
            each for service in catalog if service["type"] == "compute" for each in service["endpoints"]
        )
        names = sorted({each["region"] for each in endpoints if each.get("region")})
        found = {name: replace(first, connection=connect(cloud, name)) for name in names}
    return found if len(found) > 1 else {next(iter(found), ""): first}
