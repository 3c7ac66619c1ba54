"""The kit's traits in Placement. Each function touches only those whose names begin with `prefix`."""

from collections.abc import Callable, Iterator
from functools import partial

from openstack.connection import Connection
from openstack.exceptions import ConflictException, raise_from_response

from ...model.names import OWN_TRAITS

_ATTEMPTS = 5  # each VM that arrives on a host makes a write to it stale


def call(cloud: Connection, method: str, address: str, body: dict | None = None) -> dict:
    raise_from_response(answer := cloud.placement.request(address, method, json=body, microversion="1.18"))
    return answer.json() if answer.content else {}


def read(cloud: Connection, prefix: str = OWN_TRAITS) -> dict[str, set[str]]:
    """By provider. There are few traits, and may be many hosts."""
    held: dict[str, set[str]] = {}
    for trait in call(cloud, "GET", f"/traits?name=startswith:{prefix}")["traits"]:
        for provider in call(cloud, "GET", f"/resource_providers?required={trait}")["resource_providers"]:
            held.setdefault(provider["uuid"], set()).add(trait)
    return held


def give(cloud: Connection, provider: str, traits: set[str], prefix: str = OWN_TRAITS) -> None:
    for trait in traits:
        call(cloud, "PUT", f"/traits/{trait}")
    for left in reversed(range(_ATTEMPTS)):
        body = call(cloud, "GET", address := f"/resource_providers/{provider}/traits")
        body["traits"] = sorted(traits | {each for each in body["traits"] if not each.startswith(prefix)})
        try:
            call(cloud, "PUT", address, body)
            return
        except ConflictException:
            if not left:
                raise


def steps(cloud: Connection, traits: dict[str, list[str]]) -> Iterator[tuple[str, Callable]]:
    held = read(cloud)
    for node in sorted(cloud.compute.hypervisors(details=True), key=lambda each: each.name):
        host = node.service_details["host"]
        if (wanted := set(traits.get(host, ()))) != held.get(node.id, set()):
            text = f"host {host}: set the kit's traits to {', '.join(sorted(wanted)) or 'none'}"
            yield text, partial(give, cloud, node.id, wanted)
