"""What a cloud's own APIs say of the computes that take VMs."""

from collections.abc import Sequence

import openstack
from openstack.connection import Connection

from ...errors import WeighbridgeError, cloud_errors
from ...model.topology import Aggregate, Topology


def computes(cloud: Connection) -> tuple[dict[str, dict], dict[str, str]]:
    found, versions = {}, set()
    for node in cloud.compute.hypervisors(details=True):
        if (node.state, node.status, node.hypervisor_type) != ("up", "enabled", "QEMU"):
            continue
        host = node.service_details["host"]
        offered = {
            each.resource_class: each.total - each.reserved
            for each in cloud.placement.resource_provider_inventories(node.id)
        }
        found[host] = {
            "vcpus": offered.get("VCPU", 0),
            "ram_mb": offered.get("MEMORY_MB", 0),
            "address": node.host_ip,
        }
        number = int(node.hypervisor_version)
        versions.add(f"{number // 10**6}.{number // 1000 % 1000}.{number % 1000}")
    endpoint = cloud.compute.get_endpoint_data()
    api = ".".join(map(str, (endpoint and endpoint.max_microversion) or ()))
    return dict(sorted(found.items())), {"compute API": api, "qemu": ", ".join(sorted(versions))}


def complete(record: dict, security_group: str, expected: Sequence[str] = ()) -> dict:
    with cloud_errors("The cloud cannot be read"):
        found, versions = computes(cloud := openstack.connect())
        aggregates = cloud.compute.aggregates()
        live = Topology({each.name: Aggregate(each.hosts or [], [], each.metadata) for each in aggregates})
        has_groups = cloud.network.find_extension("security-group") is not None
    if absent := sorted(set(expected) - found.keys()):
        raise WeighbridgeError(
            f"Nova does not have {', '.join(absent)} up and enabled. If a host was rebuilt, its record "
            "is stale: delete it with `openstack compute service delete`."
        )
    if not found:
        raise WeighbridgeError("Nova has no libvirt compute that is up and enabled.")
    for host, compute in found.items():
        compute |= live.standing(host) | record["computes"].get(host, {})
    group = security_group if has_groups else None
    return {"record": record | {"computes": found, "versions": versions, "security_group": group}}
