"""Tries a policy before it is used. A weigher that raises would fail every boot in a cloud."""

import math
import uuid
from typing import Any

from nova import objects
from nova.scheduler.host_manager import HostState

from nova_loadaware import offline
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.packages import traceback_of
from nova_loadaware.policies import Policy
from nova_loadaware.prometheus import PrometheusSource


def rehearse(policy: Policy, settings: Settings) -> None:
    """Load all its classes, and put one request to those that it adds. Raises ValueError with the cause."""
    with offline.scheduler(policy, Monitor(PrometheusSource(settings), settings)) as scheduler:
        packages = {name.partition(".")[0] for name in policy.definition.classes} - {"nova", "nova_loadaware"}
        # Others may need what only a cloud has, such as its database.
        scheduler.filters, scheduler.weighers = (
            [each for each in built if type(each).__module__.partition(".")[0] in packages]
            for built in (scheduler.filters, scheduler.weighers)
        )
        hosts, request = [_host(1, vms=0), _host(2, vms=3)], _request()
        try:
            scheduler.filter(hosts, request)
            weighed = scheduler.weigh(hosts, request)
        except Exception as error:
            raise ValueError(f"{policy.name} fails on a made-up request:\n{traceback_of(error)}") from error
        if not all(math.isfinite(each.weight) for each in weighed):
            raise ValueError(f"{policy.name} gives a host a weight that is not a finite number")


def _host(number: int, vms: int) -> Any:
    name, identity = f"compute{number}", str(uuid.UUID(int=number))
    record = offline.compute_node(identity, name, vcpus=16 * number, memory_mb=65536, local_gb=1000)
    record.vcpus_used, record.local_gb_used = 2 * vms, 20 * vms
    record.free_ram_mb, record.free_disk_gb = record.memory_mb - 4096 * vms, record.local_gb - 20 * vms
    record.stats = {"num_instances": str(vms)}
    state = HostState(name, name, identity)
    state.update(compute=record, service={"disabled": False}, aggregates=[])
    return state


def _request() -> Any:
    size = {"vcpus": 2, "memory_mb": 4096, "root_gb": 20, "ephemeral_gb": 0, "swap": 0}
    flavor = objects.Flavor(name="small", flavorid="small", extra_specs={}, **size)
    return offline.request_spec(str(uuid.UUID(int=3)), flavor)
