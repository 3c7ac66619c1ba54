"""Inventory values as Nova wants them spelt."""

import ipaddress
from collections.abc import Callable, Mapping


def nova_strings(values: Mapping[str, object]) -> dict[str, str]:
    """Nova compares text, so YAML's true must be "true" in an aggregate and in a flavor alike."""
    return {
        key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in values.items()
    }


def capacity_option(capacities: Mapping[str, Mapping[str, float]], key: str) -> str:
    """One capacity of every host, as an oslo.config dictionary."""
    return ",".join(f"{host}:{capacity[key]}" for host, capacity in capacities.items())


def guest_pool(subnet: str) -> dict[str, str]:
    """Every address but the first, which is the load generator's."""
    network = ipaddress.IPv4Network(subnet)
    return {"start": str(network[2]), "end": str(network[-2])}


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"nova_strings": nova_strings, "capacity_option": capacity_option, "guest_pool": guest_pool}
