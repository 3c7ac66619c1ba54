"""What the inventory says of each host, in one pass, since each look at a host is slow."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any


def host_settings(
    hostvars: Mapping, hosts: Iterable[str], computes: Iterable[str]
) -> dict[str, dict[str, Any]]:
    variables = {host: hostvars[host] for host in hosts}
    return {
        "address": {host: own.get("ansible_host", "") for host, own in variables.items()},
        **{
            key: {host: variables[host].get(key, {}) for host in computes} for key in ("capacity", "hardware")
        },
    }


class FilterModule:
    def filters(self) -> dict[str, Callable]:
        return {"host_settings": host_settings}
