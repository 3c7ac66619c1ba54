"""Keeps a campaign's VMs in one aggregate, by a key that only it and the campaign's flavors have."""

from collections.abc import Iterator
from contextlib import contextmanager

from weighbridge.campaign.definition import Campaign, VmType
from weighbridge.campaign.flavors import Flavors
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError


def _key(cloud: Cloud) -> str:
    return f"weighbridge-{cloud.name}"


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


def vm_types(campaign: Campaign, cloud: Cloud, flavors: Flavors) -> dict[str, VmType]:
    """The flavors to make. A confined campaign copies the cloud's, so that it need not change them."""
    if campaign.aggregate is None:
        return campaign.vm_types
    types = dict(campaign.vm_types)
    for name in {request.flavor for request in campaign.requests} - types.keys():
        own = flavors.find(name)
        sizes = {"vcpus": own.vcpus, "ram_mb": own.ram, "disk_gb": own.disk}
        types[name] = VmType.model_construct(**sizes, extra_specs=own.extra_specs)
    wanted = {f"aggregate_instance_extra_specs:{_key(cloud)}": "true"}
    return {
        name: each.model_copy(update={"extra_specs": {**each.extra_specs, **wanted}})
        for name, each in types.items()
    }


@contextmanager
def marked(cloud: Cloud, aggregate: str | None) -> Iterator[None]:
    if aggregate is None:
        yield
        return
    nova, key = cloud.connect().compute, _key(cloud)
    aggregates = list(nova.aggregates())
    if not (chosen := next((each for each in aggregates if each.name == aggregate), None)):
        raise InputError(f"the cloud no longer has the aggregate {aggregate!r}")
    for each in aggregates:
        if key in (each.metadata or {}):  # left by a run that was killed
            nova.set_aggregate_metadata(each, {key: None})
    nova.set_aggregate_metadata(chosen, {key: "true"})
    try:
        yield
    finally:
        nova.set_aggregate_metadata(chosen, {key: None})
