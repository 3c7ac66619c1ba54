"""Reads a cloud's aggregates and flavors, and takes the steps that were planned for them."""

from openstack.connection import Connection
from openstack.exceptions import raise_from_response

from ...model.names import CAMPAIGN_FLAVORS
from .nova_plan import FIXED, Live, Step


def read_flavors(cloud: Connection, prefix: str) -> dict[str, dict]:
    return {
        each.name: {
            "uuid": each.id,
            **{key: getattr(each, attribute) for key, attribute in FIXED.items()},
            "description": each.description or "",
            "extra_specs": dict(each.extra_specs),
        }
        for each in cloud.compute.flavors()
        if each.name.startswith(prefix) and not each.name.startswith(CAMPAIGN_FLAVORS)
    }


def read(cloud: Connection, declared: dict, prefix: str) -> Live:
    """With a prefix the cloud is someone else's, and only the kit's flavors are looked at."""
    live = Live({}, read_flavors(cloud, prefix))
    if prefix:
        return live
    for each in cloud.compute.aggregates():
        live.aggregates[each.name] = {
            "id": each.id,
            "uuid": each.uuid,
            "hosts": sorted(each.hosts or []),
            "metadata": dict(each.metadata or {}),
        }
        if each.name in declared:
            members = cloud.placement.resource_providers(member_of=each.uuid)
            live.mirrored[each.uuid] = [provider.id for provider in members]
    for node in cloud.compute.hypervisors(details=True):
        live.providers.setdefault(node.service_details["host"], []).append(node.id)
    live.with_vms = {server.compute_host for server in cloud.compute.servers(all_projects=True)}
    return live


def mirror(cloud: Connection, aggregate_uuid: str, providers: list[str]) -> None:
    for provider in providers:
        address = f"/resource_providers/{provider}/aggregates"
        raise_from_response(answer := cloud.placement.get(address, microversion="1.19"))
        body = answer.json()
        body["aggregates"].append(aggregate_uuid)
        raise_from_response(cloud.placement.put(address, json=body, microversion="1.19"))


def take(step: Step, cloud: Connection, live: Live) -> str | None:
    """Returns the id of what the step made."""
    nova, value = cloud.compute, step.value
    aggregate, flavor = live.aggregates.get(step.name, {}), live.flavors.get(step.name, {})
    match step.do:
        case "create_aggregate":
            new = nova.create_aggregate(name=step.name)
            live.aggregates[step.name] = {"id": new.id}
            return str(new.uuid)
        case "create_flavor":
            made = nova.create_flavor(
                name=step.name, **{FIXED[key]: value[key] for key in FIXED if key in value}
            )
            live.flavors[step.name] = {"uuid": made.id}
            return str(made.id)
        case "remove_host":
            nova.remove_host_from_aggregate(aggregate["id"], value)
        case "add_host":
            nova.add_host_to_aggregate(aggregate["id"], value)
        case "set_metadata":
            nova.set_aggregate_metadata(aggregate["id"], value)
        case "mirror":
            mirror(cloud, aggregate["uuid"], value)
        case "delete_aggregate":
            nova.delete_aggregate(aggregate["id"])
        case "delete_flavor":
            nova.delete_flavor(flavor["uuid"])
        case "describe":
            nova.update_flavor(flavor["uuid"], description=value)
        case "set_specs":
            for key in (key for key, text in value.items() if text is None):
                nova.delete_flavor_extra_specs_property(flavor["uuid"], key)
            if specs := {key: text for key, text in value.items() if text is not None}:
                nova.create_flavor_extra_specs(flavor["uuid"], specs)
    return None
