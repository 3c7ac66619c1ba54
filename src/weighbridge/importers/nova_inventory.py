"""A live cloud's hosts and VMs, read from Nova and Placement."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

import pandas as pd
from openstack.connection import Connection
from openstack.exceptions import raise_from_response

from weighbridge.errors import WeighbridgeError
from weighbridge.scenario import RESOURCES
from weighbridge.scenario.model import DEFAULT_ZONE, ServerGroup

UNLIMITED_DISK_GB = 10**9
_HINTS = {f"loadaware:{resource}": f"expect_{resource}" for resource in RESOURCES}
_MODELLED_SCOPES = ("aggregate_instance_extra_specs", "loadaware")
_GROUPS_IN_A_PAGE = 100
_PINNING = ("dedicated", "mixed")


def read_hosts(connection: Connection, tally: Counter[str]) -> tuple[pd.DataFrame, dict[str, dict[str, str]]]:
    """The hosts that can take VMs, without disk and network capacity; and every aggregate's metadata.

    `vcpus` counts a host's shared CPUs and `pcpus` its pinned ones. What is reserved is in no size.
    """
    aggregates = list(connection.compute.aggregates())
    hypervisors = list(connection.compute.hypervisors(details=True))
    nodes_of = Counter(hypervisor.service_details["host"] for hypervisor in hypervisors)
    providers = {provider.id for provider in connection.placement.resource_providers()}
    rows = []
    for hypervisor in hypervisors:
        if (hypervisor.status, hypervisor.state) != ("enabled", "up"):
            tally["Hosts left out for being disabled or down (their VMs are kept)"] += 1
            continue
        size = _size(connection, hypervisor.id, tally) if hypervisor.id in providers else None
        if size is None:
            tally["Hosts left out for offering no CPUs or no memory in Placement"] += 1
            continue
        service = hypervisor.service_details["host"]
        own = [aggregate for aggregate in aggregates if service in (aggregate.hosts or ())]
        rows.append(
            {
                "host": service if nodes_of[service] == 1 else hypervisor.name,
                "node": hypervisor.name,
                "zone": next((one.availability_zone for one in own if one.availability_zone), DEFAULT_ZONE),
                "aggregates": tuple(sorted(aggregate.name for aggregate in own)),
                **size,
            }
        )
    if not rows:
        raise WeighbridgeError("the cloud has no compute host that is enabled, up and known to Placement")
    metadata = {
        aggregate.name: {k: v for k, v in (aggregate.metadata or {}).items() if k != "availability_zone"}
        for aggregate in aggregates
    }
    return pd.DataFrame(rows).sort_values("host", ignore_index=True), metadata


def _size(connection: Connection, provider: str, tally: Counter[str]) -> dict[str, float] | None:
    stock = {
        inventory.resource_class: inventory
        for inventory in connection.placement.resource_provider_inventories(provider)
        if inventory.total > inventory.reserved and inventory.allocation_ratio > 0
    }
    cpu, pinned, ram, disk = (stock.get(name) for name in ("VCPU", "PCPU", "MEMORY_MB", "DISK_GB"))
    if (cpu is None and pinned is None) or ram is None:
        return None
    tally["Hosts with no disk of their own in Placement, given unlimited space"] += disk is None
    return {
        "vcpus": 0 if cpu is None else cpu.total - cpu.reserved,
        "pcpus": 0 if pinned is None else pinned.total - pinned.reserved,
        "cpu_allocation_ratio": 1 if cpu is None else cpu.allocation_ratio,
        "ram_mb": ram.total - ram.reserved,
        "ram_allocation_ratio": ram.allocation_ratio,
        "disk_gb": UNLIMITED_DISK_GB if disk is None else disk.total - disk.reserved,
        "disk_allocation_ratio": 1 if disk is None else disk.allocation_ratio,
    }


def read_vms(connection: Connection, since: int, tally: Counter[str]) -> pd.DataFrame:
    """Every project's VMs, also those deleted since then, with Unix times in `created` and `deleted`."""
    changed_since = datetime.fromtimestamp(since, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    # One that is deleted between the two listings is in both, and the later record is the right one.
    servers = {server.id: server for server in connection.compute.servers(all_projects=True)}
    for server in connection.compute.servers(
        all_projects=True, deleted_only=True, changes_since=changed_since
    ):
        servers[server.id] = server
    rows = []
    for server in servers.values():
        if not server.launched_at or server.status == "SHELVED_OFFLOADED":
            tally["VMs left out for never having started, or being shelved"] += 1
            continue
        flavor = server.flavor
        if not (flavor and flavor.vcpus):
            tally["VMs left out because Nova gives no flavor for them"] += 1
            continue
        from_volume = not (server.image and server.image.id)
        gone = server.status in ("DELETED", "SOFT_DELETED")
        rows.append(
            {
                "vm": server.id,
                "created": _unix_time(server.created_at),
                "deleted": _unix_time(server.terminated_at or server.updated_at) if gone else math.inf,
                "vcpus": flavor.vcpus,
                "ram_mb": flavor.ram,
                "disk_gb": (0 if from_volume else flavor.disk)
                + flavor.ephemeral
                + math.ceil(flavor.swap / 1024),
                "profile": flavor.original_name,
                "zone": server.pinned_availability_zone or "",
                "host": server.compute_host,
                "node": server.hypervisor_hostname,
                "pinned": _is_pinned(
                    flavor.extra_specs, {} if from_volume else server.image.properties or {}
                ),
                **_specs_and_hints(flavor.extra_specs, tally),
            }
        )
    return pd.DataFrame(rows)


def read_groups(connection: Connection, tally: Counter[str]) -> tuple[dict[str, ServerGroup], dict[str, str]]:
    """Every project's server groups by UUID, and each member's group. Nova lists no deleted member."""
    groups, group_of = {}, dict[str, str]()
    for offset in itertools.count(0, _GROUPS_IN_A_PAGE):  # this API gives no link to a next page
        asked = {"all_projects": True, "limit": _GROUPS_IN_A_PAGE, "offset": offset}
        answer = connection.compute.get("/os-server-groups", params=asked, microversion="2.64")
        if answer.status_code == HTTPStatus.FORBIDDEN:
            tally["Requests for server groups that this login is refused, so those are not known"] += 1
            break
        raise_from_response(answer)
        for group in (page := answer.json()["server_groups"]):
            groups[group["id"]] = ServerGroup(policy=group["policy"], **group["rules"])
            group_of |= dict.fromkeys(group["members"], group["id"])
        if len(page) < _GROUPS_IN_A_PAGE:
            break
    return groups, group_of


def _is_pinned(specs: Mapping[str, str], image: Mapping[str, str]) -> bool:
    """Nova lists the properties of a VM's image from API 2.98 on."""
    policy = specs.get("hw:cpu_policy") or image.get("hw_cpu_policy")
    return policy in _PINNING or any(
        re.fullmatch(r"resources[\w-]*:PCPU", key) and value != "0" for key, value in specs.items()
    )


def _unix_time(text: str) -> int:
    return math.floor(pd.Timestamp(text).timestamp())  # pandas takes a time with no zone as UTC, as Nova does


def _specs_and_hints(specs: Mapping[str, str], tally: Counter[str]) -> dict[str, Any]:
    kept, hints = {}, {}
    for key, value in specs.items():
        if key in _HINTS:
            number = pd.to_numeric(value, errors="coerce")
            if 0 <= number < math.inf:
                hints[_HINTS[key]] = float(number)
            else:
                tally[f"VMs whose hint {key} is dropped for not being a number from 0 up"] += 1
        elif ":" not in key or key.partition(":")[0] in _MODELLED_SCOPES:
            kept[key] = value
        else:
            tally[f"VMs whose extra spec {key} is dropped, since replay does not model it"] += 1
    return {"extra_specs": kept, **hints}
