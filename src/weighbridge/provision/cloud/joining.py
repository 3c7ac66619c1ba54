"""Waits until every compute is known to Nova and Placement, and served by Neutron."""

import time
from collections.abc import Iterator

import openstack
from keystoneauth1.exceptions import ClientException
from openstack.connection import Connection
from openstack.exceptions import SDKException

from ...errors import listing


def absentees(cloud: Connection, hosts: list[str]) -> list[str]:
    """Nova lists a service, unlike a hypervisor, before its host is discovered."""
    services = list(cloud.compute.services(binary="nova-compute"))
    present = {
        "nova-compute is not up": {each.host for each in services if each.state == "up"},
        "its compute service is disabled": set(hosts) - {e.host for e in services if e.status == "disabled"},
        "Placement has no provider for it": {each.name for each in cloud.placement.resource_providers()},
        "Neutron's agent is not alive": {agent.host for agent in cloud.network.agents() if agent.is_alive},
    }
    return [f"{host}: {lack}" for host in hosts for lack, names in present.items() if host not in names]


def stale_records(cloud: Connection, identities: dict[str, str]) -> Iterator[str]:
    """nova-compute will not start while a node of its name has another identity."""
    for provider in cloud.placement.resource_providers():
        if identities.get(provider.name, provider.id) != provider.id:
            services = cloud.compute.services(binary="nova-compute", host=provider.name)
            yield (
                f"{provider.name}: Nova has a stale record of it, the node {provider.id}, and the host is "
                f"now {identities[provider.name]}. Run `openstack compute service delete "
                f"{' '.join(each.id for each in services)}`, then `up`"
            )


def wait(hosts: list[str], identities: dict, timeout: int = 300) -> dict:
    deadline = time.monotonic() + timeout
    while True:
        try:
            cloud = openstack.connect()  # anew: one made before an API is up remembers that it was not
            if stale := list(stale_records(cloud, identities)):
                raise listing("A compute was rebuilt:", stale)
            if not (missing := absentees(cloud, hosts)):
                return {}
        except (SDKException, ClientException) as error:
            missing = [f"an API does not answer: {error}"]
        if time.monotonic() >= deadline:
            raise listing(f"After {timeout} s:", missing)
        time.sleep(2)
