"""Inventory values as Nova wants them spelt."""

import ipaddress
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_ZONE = "availability_zone"
_HINTS = {f"loadaware:{hint}" for hint in ("cpu_cores", "ram_mb", "disk_mbyte_s", "disk_iops", "net_mbit_s")}


def nova_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Nova compares text, so YAML's true must be "true" in an aggregate and in a flavor alike."""
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in values.items()
    }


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


def resolved_topology(
    aggregates: Mapping, zones: Mapping, flavors: Mapping, facts: Mapping
) -> dict[str, dict]:
    """As in Nova, a zone is an aggregate. Metadata that is not declared is None."""
    facts = {host: dict(known) for host, known in facts.items()}  # Ansible's own mappings are slow to read
    groups = {**aggregates, **{name: {**zone, "metadata": {_ZONE: name}} for name, zone in zones.items()}}
    return {
        "aggregates": {
            name: {**_members(group, facts), "metadata": nova_strings(group.get("metadata", {})) or None}
            for name, group in groups.items()
        },
        "flavors": {
            name: {**flavor, "extra_specs": nova_strings(flavor.get("extra_specs", {}))}
            for name, flavor in flavors.items()
        },
    }


def capacity_option(capacities: Mapping[str, Mapping[str, float]], key: str) -> str:
    """One capacity of every host that declares it, as an oslo.config dictionary."""
    return ",".join(f"{host}:{capacity[key]}" for host, capacity in capacities.items() if key in capacity)


def hints_of(flavors: Sequence[Mapping[str, Any]], name: str) -> dict[str, str]:
    """The named flavor's statements of expected demand."""
    specs = next((flavor["extra_specs"] for flavor in flavors if flavor["name"] == name), None) or {}
    return {key: value for key, value in specs.items() if key in _HINTS}


def guest_pool(subnet: str) -> dict[str, str]:
    """Every address but the first, which is the load generator's, and the spare one."""
    network = ipaddress.IPv4Network(subnet)
    return {"start": str(network[2]), "end": str(network[-3])}


def spare_address(subnet: str) -> str:
    """The last address, with its prefix, which no guest is given."""
    network = ipaddress.IPv4Network(subnet)
    return f"{network[-2]}/{network.prefixlen}"


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        filters = (nova_strings, resolved_topology, capacity_option, hints_of, guest_pool, spare_address)
        return {each.__name__: each for each in filters}
