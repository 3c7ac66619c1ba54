"""Keeps a campaign's VMs on some computes, by a trait in Placement that only its own flavors ask for.

That needs none of Nova's filters, and no filter reads it, so other tenants' VMs go where they did.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from openstack.connection import Connection

from weighbridge.campaign.definition import Campaign, VmType
from weighbridge.campaign.flavors import Flavors
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError
from weighbridge.provision.cloud import traits

TRAIT = "CUSTOM_WEIGHBRIDGE_CAMPAIGN"


def is_needed(campaign: Campaign, cloud: Cloud) -> bool:
    return campaign.aggregate is not None or bool(cloud.skipped)


def narrowed(cloud: Cloud, aggregate: str | None) -> Cloud:
    """The cloud with only that aggregate's computes."""
    if aggregate is None:
        return cloud
    inside = {name: compute for name, compute in cloud.computes.items() if aggregate in compute.aggregates}
    if not inside:
        known = sorted({name for compute in cloud.computes.values() for name in compute.aggregates})
        raise InputError(
            f"no compute is in the aggregate {aggregate!r}; there are {', '.join(known) or 'none'}"
        )
    return cloud.model_copy(update={"computes": inside})


def vm_types(campaign: Campaign, flavors: Flavors) -> dict[str, VmType]:
    """The campaign's own, and copies of the cloud's flavors, so that those need not change."""
    borrowed = {request.flavor for request in campaign.requests} - campaign.vm_types.keys()
    return campaign.vm_types | {name: flavors.as_type(name) for name in borrowed}


def confined(specs: Mapping[str, str], cloud: Cloud) -> dict[str, str]:
    # A stored run may ask for a key of its aggregate instead, which no aggregate has now.
    stored = f"aggregate_instance_extra_specs:weighbridge-{cloud.name}"
    return {key: value for key, value in specs.items() if key != stored} | {f"trait:{TRAIT}": "required"}


@contextmanager
def marked(cloud: Cloud) -> Iterator[None]:
    connection = cloud.connect()
    unmark(connection)
    try:
        for node in connection.compute.hypervisors(details=True):
            if node.service_details["host"] in cloud.computes:
                traits.give(connection, node.id, {TRAIT}, TRAIT)
        yield
    finally:
        unmark(connection)


def unmark(connection: Connection) -> None:
    if TRAIT in traits.call(connection, "GET", f"/traits?name=in:{TRAIT}")["traits"]:
        for provider in traits.read(connection, TRAIT):
            traits.give(connection, provider, set(), TRAIT)
        traits.call(connection, "DELETE", f"/traits/{TRAIT}")
