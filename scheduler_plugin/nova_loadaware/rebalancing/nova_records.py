"""Reads hosts, VMs and migrations from Nova's databases, as the scheduler reads hosts. It writes nothing."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import nova.conf
from nova import objects, servicegroup
from nova.db.main import api as database
from nova.db.main import models

from nova_loadaware.rebalancing.view import Host, Migration, Vm
from nova_loadaware.scheduling.metadata import in_shadow

CONF = nova.conf.CONF
_SUCCEEDED = ("completed", "done", "finished", "confirming", "confirmed", "reverting", "reverted")
_FAILED = ("error", "failed", "cancelled")
# A VM's task ends a moment before its migration's record does. A record that is older was abandoned.
_LAST_WORD_S = 120
_SMALL_PAGE_KB = 64


def hosts(cell: Any, aggregates: Sequence[Any]) -> Iterator[Host]:
    """`cell` is a request context that targets one."""
    services = {each.host: each for each in objects.ServiceList.get_by_binary(cell, "nova-compute", True)}
    aggregates_of, is_up = defaultdict(list), servicegroup.API().service_is_up
    for aggregate in aggregates:
        for host in aggregate.hosts:
            aggregates_of[host].append(aggregate)
    for node in objects.ComputeNodeList.get_all(cell):
        if node.hypervisor_type == "ironic" or not (service := services.get(node.host)):
            continue
        own = aggregates_of[node.host]
        zone = next(filter(None, (each.availability_zone for each in own)), CONF.default_availability_zone)
        excuses = {
            "its service is disabled": service.disabled,
            "its service is down": not is_up(service),
            "its aggregate is in shadow mode": in_shadow(own),
            "it has dedicated CPUs or huge pages": _is_divided(node.numa_topology),
        }
        yield Host(
            node.host,
            node.hypervisor_hostname,
            node.host_ip,
            node.uuid,
            node.vcpus,
            node.memory_mb,
            (cell.cell_uuid, zone, node.hypervisor_type),
            node.hypervisor_version,
            next((why for why, applies in excuses.items() if applies), ""),
        )


def _is_divided(topology: str | None) -> bool:
    """Read as JSON, since building Nova's objects for a thousand hosts would take seconds."""
    data = "nova_object.data"
    for cell in (each[data] for each in json.loads(topology or "{}").get(data, {}).get("cells", ())):
        # A host that sets neither cpu_shared_set nor cpu_dedicated_set reports every CPU as both.
        if cell.get("pinned_cpus") or set(cell.get("pcpuset", ())) - set(cell["cpuset"]):
            return True
        if any(
            each[data]["total"] and each[data]["size_kb"] > _SMALL_PAGE_KB
            for each in cell.get("mempages", ())
        ):
            return True
    return False


def _instances(cell: Any, columns: Sequence[str], *conditions: Any) -> list[Any]:
    """A few columns. Nova's objects for 20,000 VMs would take longer than the whole plan may."""
    with database.get_context_manager(cell).reader.using(cell):
        query = cell.session.query(*(getattr(models.Instance, name) for name in columns))
        return query.filter(models.Instance.deleted == 0, *conditions).all()


def vms(cell: Any) -> Iterator[Vm]:
    columns = ("uuid", "display_name", "host", "vcpus", "memory_mb", "vm_state", "task_state", "locked_by")
    # One that Nova takes for broken may well be running.
    running = models.Instance.power_state == 1
    for uuid, name, host, vcpus, ram_mb, state, task, locked_by in _instances(cell, columns, running):
        is_free = state == "active" and not task and not locked_by
        yield Vm(uuid, name or uuid, host, vcpus, ram_mb, is_free, state == "error" and not task)


def migrations(cell: Any, since: float) -> Iterator[Migration]:
    busy = _instances(
        cell, ("uuid", "host", "task_state", "updated_at"), models.Instance.task_state.isnot(None)
    )
    has_task, unrecorded = {each.uuid for each in busy}, {each.uuid: each for each in busy}
    changed = {"changes-since": datetime.fromtimestamp(since, UTC)}
    for each in database.migration_get_all_by_filters(cell, changed):
        ended, failure = _seconds(each.updated_at), ""
        if each.status not in _SUCCEEDED + _FAILED and (
            each.instance_uuid in has_task or time.time() - ended < _LAST_WORD_S
        ):
            ended = math.inf
            unrecorded.pop(each.instance_uuid, None)
        elif each.status not in _SUCCEEDED:
            failure = f"Nova's record of it says {each.status}"
        is_live = each.migration_type == "live-migration"
        began = _seconds(each.created_at)
        yield Migration(
            each.instance_uuid, each.source_compute, each.dest_compute, began, ended, failure, is_live
        )
    # The API marks the VM at once, and the conductor begins the record a moment later.
    for each in unrecorded.values():
        if each.task_state == "migrating" and time.time() - _seconds(each.updated_at) < 10 * _LAST_WORD_S:
            yield Migration(each.uuid, each.host, None, _seconds(each.updated_at))


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=UTC).timestamp()
