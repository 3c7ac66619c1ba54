"""Inventory values as Nova wants them spelt."""

import hashlib
import ipaddress
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_ZONE = "availability_zone"
_SCOPE = "aggregate_instance_extra_specs:"
_FLAVOR_SIZES = ("vcpus", "ram_mb", "disk_gb", "ephemeral_gb", "swap_mb")
_HINTS = {f"loadaware:{hint}" for hint in ("cpu_cores", "ram_mb", "disk_mbyte_s", "disk_iops", "net_mbit_s")}


def nova_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Nova compares text, so YAML's true must be "true" in an aggregate and in a flavor alike."""
    return {
        key: str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)
        for key, value in values.items()
    }


def _flavor(declared: Mapping[str, Any]) -> dict[str, Any]:
    stated = {key: value for key, value in declared.items() if value is not None}
    sizes = {key: int(stated[key]) for key in _FLAVOR_SIZES if key in stated}
    own_id = {"id": str(stated["id"])} if "id" in stated else {}
    return stated | sizes | own_id | {"extra_specs": nova_strings(stated.get("extra_specs", {}))}


def _meets(facts: Mapping[str, Any], select: Mapping[str, Any]) -> bool | None:
    """None if only a fact that is not known could decide."""
    known = {key: facts[fact] for key in select if (fact := key.removeprefix("min_")) in facts}
    if any(value != select[key] if key == "ssd" else value < select[key] for key, value in known.items()):
        return False
    return True if len(known) == len(select) else None


def _members(group: Mapping[str, Any], facts: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    if "select" not in group:
        return {"hosts": list(dict.fromkeys(group["hosts"])), "undecided": []}
    select = dict(group["select"])
    verdicts = {host: _meets(known, select) for host, known in facts.items()}
    return {
        key: [host for host in verdicts if verdicts[host] is wanted]
        for key, wanted in (("hosts", True), ("undecided", None))
    }


def _trait(key: str, value: str) -> str:
    """The hash keeps apart what differs only in case or punctuation."""
    words = re.sub(r"[^A-Z0-9]+", "_", f"{key}_{value}".upper())[:200]
    return f"CUSTOM_WEIGHBRIDGE_{words}_{hashlib.sha256(f'{key}={value}'.encode()).hexdigest()[:6].upper()}"


def _isolate(exclusive: list[str], aggregates: dict, flavors: dict) -> dict[str, list[str]]:
    """Nova isolates by traits. One stands for each pair of metadata, on all that have it or ask for it.

    So a flavor that asks for the pair keeps every host that it had. Returns the hosts' traits.
    """
    traits: dict[tuple[str, str], str] = {}
    for name in exclusive:
        metadata = aggregates[name]["metadata"]
        own = {pair: _trait(*pair) for pair in metadata.items() if ":" not in pair[0] and pair[0] != _ZONE}
        metadata |= {f"trait:{trait}": "required" for trait in own.values()}
        traits |= own
    for specs in (flavor["extra_specs"] for flavor in flavors.values()):
        asked = {(key.removeprefix(_SCOPE), value) for key, value in specs.items()}
        specs |= {f"trait:{traits[pair]}": "required" for pair in sorted(asked & traits.keys())}
    held: dict[str, set[str]] = {}
    for aggregate in aggregates.values():
        for pair in (aggregate["metadata"] or {}).items() & traits.keys():
            for host in aggregate["hosts"]:
                held.setdefault(host, set()).add(traits[pair])
    return {host: sorted(each) for host, each in held.items()}


def resolved_topology(
    aggregates: Mapping, zones: Mapping, flavors: Mapping, facts: Mapping
) -> dict[str, dict]:
    """As in Nova, a zone is an aggregate. Metadata that is not declared is None."""
    facts = {host: dict(known) for host, known in facts.items()}  # Ansible's own mappings are slow to read
    groups = {**aggregates, **{name: {**zone, "metadata": {_ZONE: name}} for name, zone in zones.items()}}
    found = {
        "aggregates": {
            name: {**_members(group, facts), "metadata": nova_strings(group.get("metadata", {})) or None}
            for name, group in groups.items()
        },
        "flavors": {name: _flavor(flavor) for name, flavor in flavors.items()},
    }
    exclusive = [name for name, each in aggregates.items() if each.get("exclusive")]
    return {**found, "traits": _isolate(exclusive, **found)}


def aggregates_within(aggregates: Mapping, hosts: Sequence[str]) -> dict[str, dict]:
    """As one region has them."""
    own = set(hosts)
    return {
        name: {**each, "hosts": [host for host in each["hosts"] if host in own]}
        for name, each in aggregates.items()
    }


def memberships(aggregates: Mapping, host: str) -> dict[str, Any]:
    """A compute's aggregates, its zone, and the traits that a flavor needs to be let in."""
    own = {name: each["metadata"] or {} for name, each in aggregates.items() if host in each["hosts"]}
    pairs = [pair for metadata in own.values() for pair in metadata.items()]
    return {
        "aggregates": sorted(own),
        "zone": dict(pairs).get(_ZONE, "nova"),
        "trait_specs": {
            key: value for key, value in pairs if key.startswith("trait:") and value == "required"
        },
    }


def capacity_option(capacities: Mapping[str, Mapping[str, float]], key: str) -> str:
    """One capacity of every host that declares it, as an oslo.config dictionary."""
    return ",".join(f"{host}:{capacity[key]}" for host, capacity in capacities.items() if key in capacity)


def hints_of(flavors: Sequence[Mapping[str, Any]], name: str) -> dict[str, str]:
    """The named flavor's statements of expected demand."""
    specs = next((flavor["extra_specs"] for flavor in flavors if flavor["name"] == name), None) or {}
    return {key: value for key, value in specs.items() if key in _HINTS}


def guest_pool(subnet: str, part: int = 0, parts: int = 1, within: Mapping | None = None) -> dict[str, str]:
    """Those `within` a start and an end, or all but the first, which is the load generator's, and the spare.

    Regions that share a wire each take one part, since their Neutrons know nothing of each other.
    """
    network = ipaddress.IPv4Network(subnet)
    ends = (within["start"], within["end"]) if within else (network[2], network[-3])
    first, last = map(ipaddress.IPv4Address, ends)
    start, end = (first + (int(last) - int(first) + 1) * each // parts for each in (part, part + 1))
    return {"start": str(start), "end": str(end - 1)}


def with_pools(networks: Mapping, part: int, parts: int) -> dict[str, dict]:
    return {
        name: {**each, "pool": guest_pool(each["subnet"], part, parts)} for name, each in networks.items()
    }


def spare_address(subnet: str) -> str:
    """The last address, with its prefix, which no guest is given."""
    network = ipaddress.IPv4Network(subnet)
    return f"{network[-2]}/{network.prefixlen}"


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        filters = (nova_strings, resolved_topology, capacity_option, hints_of, guest_pool, spare_address)
        return {each.__name__: each for each in (*filters, aggregates_within, memberships, with_pools)}
