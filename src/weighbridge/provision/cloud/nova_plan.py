"""The steps that make zones, aggregates and flavors match a declaration, in an order that Nova accepts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...model.names import HINTS, ZONE

# What Nova cannot change in a flavor, with the SDK's name for each.
FIXED = {
    "vcpus": "vcpus",
    "ram_mb": "ram",
    "disk_gb": "disk",
    "ephemeral_gb": "ephemeral",
    "swap_mb": "swap",
    "id": "id",
    "is_public": "is_public",
}
# A host leaves one zone before it joins another.
ORDER = ("remove_host", "delete_aggregate", "create_aggregate", "set_metadata", "add_host", "mirror")
ORDER_OF_FLAVORS = ("delete_flavor", "create_flavor", "describe", "set_specs")


@dataclass(frozen=True)
class Step:
    do: str
    name: str
    text: str
    value: Any = None


@dataclass
class Live:
    aggregates: dict[str, dict]  # id, uuid, hosts, metadata
    flavors: dict[str, dict]  # uuid, description, extra_specs, and what is FIXED
    providers: dict[str, list[str]] = field(default_factory=dict)  # each mapped compute's
    mirrored: dict[str, list[str]] = field(default_factory=dict)  # providers, by their aggregate's uuid
    with_vms: set[str] = field(default_factory=set)


@dataclass
class Plan:
    steps: list[Step]
    left: list[str]  # differences that are not the kit's to change
    refusals: list[str]


def changes(live: dict[str, str], wanted: dict[str, str]) -> tuple[dict[str, str | None], str]:
    """What to set, with None for what to remove, and the same in words."""
    found = {key: wanted.get(key) for key in sorted(live | wanted) if live.get(key) != wanted.get(key)}
    words = (
        f"remove {key}"
        if new is None
        else f"set {key}={new}" + (f" (was {live[key]})" if key in live else "")
        for key, new in found.items()
    )
    return found, ", ".join(words)


def metadata_after(declared: dict, live: dict) -> dict[str, str]:
    """Metadata that is not declared at all is the operator's, and so is a zone that they gave."""
    if declared.get("metadata") is None:
        return live["metadata"]
    return {key: value for key, value in live["metadata"].items() if key == ZONE} | declared["metadata"]


def aggregate_steps(name: str, declared: dict, live: Live) -> Iterator[Step]:
    what = f"zone {name}" if declared.get("metadata") == {ZONE: name} else f"aggregate {name}"
    if not (present := live.aggregates.get(name)):
        present = {"hosts": [], "metadata": {}, "uuid": None}
        yield Step("create_aggregate", name, f"{what}: create")
    changed, words = changes(present["metadata"], metadata_after(declared, present))
    if changed:
        yield Step("set_metadata", name, f"{what}: {words}", changed)
    wanted, members = set(declared["hosts"]), set(present["hosts"])
    for host in sorted(members - wanted):
        yield Step("remove_host", name, f"{what}: remove {host}", host)
    for host in sorted(wanted - members):
        yield Step("add_host", name, f"{what}: add {host}", host)
    mirrored = set(live.mirrored.get(present["uuid"], ()))
    for host in sorted(wanted & members):
        if missing := [each for each in live.providers.get(host, ()) if each not in mirrored]:
            yield Step(
                "mirror", name, f"{what}: add {host} in Placement, since only Nova has it there", missing
            )


def flavor_steps(name: str, declared: dict, present: dict | None) -> Iterator[Step]:
    specs = present["extra_specs"] if present else {}
    wanted = {key: value for key, value in specs.items() if key in HINTS} | declared["extra_specs"]
    stated = [key for key in FIXED if key in declared]
    if present and (differing := [key for key in stated if present[key] != declared[key]]):
        was = ", ".join(f"{key} is {present[key]}" for key in differing)
        yield Step("delete_flavor", name, f"flavor {name}: delete, since {was} and Nova cannot change that")
        present, specs = None, {}
    if not present:
        size = ", ".join(f"{key}={declared[key]}" for key in stated if key != "is_public")
        yield Step("create_flavor", name, f"flavor {name}: create with {size}", declared)
    if "description" in declared and declared["description"] != (present or {}).get("description"):
        yield Step("describe", name, f"flavor {name}: set its description", declared["description"])
    changed, words = changes(specs, wanted)
    if changed:
        yield Step("set_specs", name, f"flavor {name}: {words}", changed)


def zones_of(aggregates: dict[str, dict]) -> dict[str, set[str]]:
    zones: dict[str, set[str]] = {}
    for aggregate in aggregates.values():
        for host in aggregate["hosts"] if aggregate["metadata"].get(ZONE) else ():
            zones.setdefault(host, set()).add(aggregate["metadata"][ZONE])
    return zones


def refusals(after: dict[str, dict], steps: list[Step], live: Live) -> Iterator[str]:
    for step in steps:
        if step.do == "add_host" and step.value not in live.providers:
            yield f"{step.text}: Nova has no such compute"
    old, new = zones_of(live.aggregates), zones_of(after)
    for host in sorted(old | new):
        was, will_be = (" and ".join(sorted(zones.get(host, ["the default zone"]))) for zones in (old, new))
        if len(new.get(host, ())) > 1:
            yield f"{host} would be in the zones {will_be}; remove it from the one that is not declared"
        elif was != will_be and host in live.with_vms:
            yield f"{host} has VMs, so it cannot move from {was} to {will_be}; migrate or delete them first"


def plan(aggregates: dict, flavors: dict, live: Live, made: set[str], prune: bool) -> Plan:
    """`made` holds the ids of what the kit made, which alone may be pruned."""
    steps: list[Step] = []
    left, after = [], dict(live.aggregates)
    for name, declared in aggregates.items():
        steps += aggregate_steps(name, declared, live)
        metadata = metadata_after(declared, live.aggregates.get(name, {"metadata": {}}))
        after[name] = {"hosts": declared["hosts"], "metadata": metadata}
        if kept := sorted(metadata.keys() - (declared.get("metadata") or {})):
            left.append(f"aggregate {name}: has {', '.join(kept)}, which is not declared")
    for name, declared in flavors.items():
        steps += flavor_steps(name, declared, live.flavors.get(name))

    for kind, present, wanted in (
        ("aggregate", live.aggregates, aggregates),
        ("flavor", live.flavors, flavors),
    ):
        for name in sorted(present.keys() - wanted):
            if present[name]["uuid"] not in made:
                left.append(f"{kind} {name}: not declared, and not made by the kit")
            elif not prune:
                left.append(f"{kind} {name}: no longer declared; --prune deletes it")
            else:
                if kind == "aggregate":
                    hosts = after.pop(name)["hosts"]
                    steps += (
                        Step("remove_host", name, f"{kind} {name}: remove {host}", host) for host in hosts
                    )
                steps.append(Step(f"delete_{kind}", name, f"{kind} {name}: delete"))
    steps.sort(key=lambda step: (*ORDER, *ORDER_OF_FLAVORS).index(step.do))
    return Plan(steps, left, list(refusals(after, steps, live)))
