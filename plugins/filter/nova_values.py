"""Inventory values as Nova wants them spelt."""

import ipaddress
from collections.abc import Callable, Mapping, Sequence
from typing import Any

_HINTS = {f"loadaware:{hint}" for hint in ("cpu_cores", "ram_mb", "disk_mbyte_s", "disk_iops", "net_mbit_s")}


def nova_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Nova compares text, so YAML's true must be "true" in an aggregate and in a flavor alike."""
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in values.items()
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
        return {
            each.__name__: each
            for each in (nova_strings, capacity_option, hints_of, guest_pool, spare_address)
        }
