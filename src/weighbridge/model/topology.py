"""Declared zones, aggregates and flavors, as Nova wants them spelt."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .names import DEFAULT_ZONE, OWN_TRAITS, SCOPE, SIZES, ZONE

FLAVOR_SIZES = (*SIZES, "ephemeral_gb", "swap_mb")


@dataclass
class Aggregate:
    hosts: list[str]
    undecided: list[str] = field(default_factory=list)  # their facts are not known yet
    metadata: dict[str, str] | None = None  # None leaves it to the operator

    @property
    def zone(self) -> str | None:
        return (self.metadata or {}).get(ZONE)


@dataclass
class Topology:
    """As in Nova, a zone is an aggregate."""

    aggregates: dict[str, Aggregate] = field(default_factory=dict)
    flavors: dict[str, dict[str, Any]] = field(default_factory=dict)  # with only the keys that are stated
    traits: dict[str, list[str]] = field(default_factory=dict)  # by host

    def is_zone(self, name: str) -> bool:
        return self.aggregates[name].metadata == {ZONE: name}

    @cached_property
    def memberships(self) -> dict[str, list[str]]:
        """The aggregates, zones among them, of each host that has any."""
        found: dict[str, list[str]] = {}
        for name, aggregate in self.aggregates.items():
            for host in aggregate.hosts:
                found.setdefault(host, []).append(name)
        return found

    def zones_of(self, host: str) -> list[str]:
        zones = {self.aggregates[name].zone for name in self.memberships.get(host, ())}
        return sorted(filter(None, zones)) or [DEFAULT_ZONE]

    def standing(self, host: str) -> dict[str, Any]:
        """For cloud.json: a compute's aggregates, its zone, and the traits that let a flavor in."""
        names = self.memberships.get(host, [])
        pairs = (pair for name in names for pair in (self.aggregates[name].metadata or {}).items())
        traits = {key: value for key, value in pairs if key.startswith("trait:") and value == "required"}
        return {"aggregates": sorted(names), "zone": self.zones_of(host)[0], "trait_specs": traits}


def nova_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Nova compares text, so YAML's true must be "true" in an aggregate and in a flavor alike."""
    return {
        key: str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
        for key, value in values.items()
    }


def _flavor(declared: Mapping[str, Any]) -> dict[str, Any]:
    stated = {key: value for key, value in declared.items() if value is not None}
    sizes = {key: int(stated[key]) for key in FLAVOR_SIZES if key in stated}
    own_id = {"id": str(stated["id"])} if "id" in stated else {}
    return stated | sizes | own_id | {"extra_specs": nova_strings(stated.get("extra_specs", {}))}


def _meets(facts: Mapping[str, Any], select: Mapping[str, Any]) -> bool | None:
    """None if only a fact that is not known could decide."""
    known = {key: facts[fact] for key in select if (fact := key.removeprefix("min_")) in facts}
    if any(value != select[key] if key == "ssd" else value < select[key] for key, value in known.items()):
        return False
    return True if len(known) == len(select) else None


def _aggregate(group: Mapping[str, Any], facts: Mapping[str, Mapping[str, Any]]) -> Aggregate:
    metadata = nova_strings(group.get("metadata", {})) or None
    if "select" not in group:
        return Aggregate(list(dict.fromkeys(map(str, group["hosts"]))), [], metadata)
    verdicts = {host: _meets(known, group["select"]) for host, known in facts.items()}
    hosts, undecided = ([host for host in verdicts if verdicts[host] is wanted] for wanted in (True, None))
    return Aggregate(hosts, undecided, metadata)


def _trait(key: str, value: str) -> str:
    """The hash keeps apart what differs only in case or punctuation."""
    words = re.sub(r"[^A-Z0-9]+", "_", f"{key}_{value}".upper())[:200]
    return f"{OWN_TRAITS}{words}_{hashlib.sha256(f'{key}={value}'.encode()).hexdigest()[:6].upper()}"


def _isolate(topology: Topology, exclusive: list[str]) -> None:
    """Nova isolates by traits. One stands for each pair of metadata, on all that have it or ask for it.

    So a flavor that asks for the pair keeps every host that it had.
    """
    traits: dict[tuple[str, str], str] = {}
    for name in exclusive:
        metadata = topology.aggregates[name].metadata or {}
        own = {pair: _trait(*pair) for pair in metadata.items() if ":" not in pair[0] and pair[0] != ZONE}
        metadata |= {f"trait:{trait}": "required" for trait in own.values()}
        traits |= own
    for specs in (flavor["extra_specs"] for flavor in topology.flavors.values()):
        asked = {(key.removeprefix(SCOPE), value) for key, value in specs.items()}
        specs |= {f"trait:{traits[pair]}": "required" for pair in sorted(asked & traits.keys())}
    held: dict[str, set[str]] = {}
    for aggregate in topology.aggregates.values():
        for pair in (aggregate.metadata or {}).items() & traits.keys():
            for host in aggregate.hosts:
                held.setdefault(host, set()).add(traits[pair])
    topology.traits = {host: sorted(each) for host, each in held.items()}


def resolve_topology(aggregates: Mapping, zones: Mapping, flavors: Mapping, facts: Mapping) -> Topology:
    groups = {**aggregates, **{name: {**zone, "metadata": {ZONE: name}} for name, zone in zones.items()}}
    topology = Topology(
        {name: _aggregate(group, facts) for name, group in groups.items()},
        {name: _flavor(flavor) for name, flavor in flavors.items()},
    )
    _isolate(topology, [name for name, each in aggregates.items() if each.get("exclusive")])
    return topology
