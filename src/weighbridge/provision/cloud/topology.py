"""Makes one region match a declared topology. All is planned first, so a refusal changes nothing."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import openstack

from ...errors import cloud_errors, listing
from ...model.addresses import guest_pool
from ...model.topology import resolve_topology
from . import nova, traits
from .nova_plan import Step, plan
from .resources import Resources


def match(
    check_mode: bool,
    aggregates: dict,
    zones: dict,
    flavors: dict,
    images: dict,
    networks: dict,
    facts: dict,
    hosts: Sequence[str] = (),
    share: Sequence[int] = (0, 1),
    flavor_prefix: str = "",
    record: Path | None = None,
    prune: bool = False,
) -> dict:
    declared, own = resolve_topology(aggregates, zones, flavors, facts), set(hosts)
    aggregates = {
        name: {"hosts": [host for host in each.hosts if host in own or not own], "metadata": each.metadata}
        for name, each in declared.aggregates.items()
    }
    flavors = {
        flavor_prefix + name: each | {"is_public": each.get("is_public", True) and not flavor_prefix}
        for name, each in declared.flavors.items()
    }
    networks = {
        name: each | {"pool": guest_pool(each["subnet"], share[0], share[1])}
        for name, each in networks.items()
    }
    made = set(map(json.loads, record.read_text().splitlines())) if record and record.exists() else set()

    def take(step: Step) -> None:
        if (new := nova.take(step, cloud, live)) and record:
            with record.open("a") as file:  # at once, in case a later step fails
                print(json.dumps(new), file=file)

    with cloud_errors("The cloud cannot be read"):
        live = nova.read(cloud := openstack.connect(), aggregates, flavor_prefix)
        found, others = plan(aggregates, flavors, live, made, prune), Resources(cloud, prune)
        steps: list[tuple[str, Callable]] = [(step.text, partial(take, step)) for step in found.steps]
        steps += traits.steps(cloud, declared.traits) if declared.traits else ()
        if not flavor_prefix:
            others.images(images)
            others.networks(networks)
    steps, refusals = steps + others.steps, found.refusals + others.refusals
    if refusals and not check_mode:
        raise listing("Nothing was changed:", refusals)
    for text, action in () if check_mode else steps:
        with cloud_errors(text):
            action()
    return {"steps": [text for text, _ in steps], "left": found.left + others.left, "refusals": refusals}
