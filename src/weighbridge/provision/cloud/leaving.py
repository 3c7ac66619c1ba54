"""Takes computes out of Nova and Neutron in two steps, between which their hosts are stopped."""

from typing import Literal

import openstack
from openstack.connection import Connection

from ...errors import cloud_errors, listing

REASON = "It is leaving the inventory"


def occupants(cloud: Connection, hosts: list[str]) -> list[str]:
    servers = list(cloud.compute.servers(all_projects=True))
    held = {host: sorted(each.name for each in servers if each.compute_host == host) for host in hosts}
    return [f"{host} has the VMs {', '.join(names)}" for host, names in held.items() if names]


def close(cloud: Connection, hosts: list[str]) -> list[str]:
    """Disables them, unless one has VMs. The second look is for a VM that came meanwhile."""
    if found := occupants(cloud, hosts):
        return found
    services = cloud.compute.services(binary="nova-compute")
    enabled = [each for each in services if each.host in hosts and each.status == "enabled"]
    for service in enabled:
        cloud.compute.disable_service(service, disabled_reason=REASON)
    found = occupants(cloud, hosts)
    for service in enabled if found else ():
        cloud.compute.enable_service(service)
    return found


def delete(cloud: Connection, hosts: list[str]) -> None:
    """With the service, Nova deletes the host's provider, its mapping and its memberships."""
    for service in list(cloud.compute.services(binary="nova-compute")):
        if service.host in hosts:
            cloud.compute.delete_service(service)
    for agent in list(cloud.network.agents()):
        if agent.host in hosts:
            cloud.network.delete_agent(agent)


def bring_to(hosts: list[str], state: Literal["disabled", "absent"]) -> dict:
    advice = "If the lab is not running, run `up` with the hosts back in the inventory first"
    with cloud_errors(f"{', '.join(hosts)} cannot be taken out. {advice}. The cloud says"):
        cloud = openstack.connect()
        if state == "absent":
            delete(cloud, hosts)
        elif found := close(cloud, hosts):
            raise listing("A compute cannot leave until its VMs are migrated or deleted:", found)
    return {"changed": True}
