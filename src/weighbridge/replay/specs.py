"""A scenario's request as nova-scheduler receives it."""

import math
from collections.abc import Mapping
from typing import Any

from nova import objects

from nova_loadaware.hints import HINTS, PREFIX
from nova_loadaware.offline import request_spec
from weighbridge.replay.cluster import Cluster, identity
from weighbridge.scenario import RESOURCES, Scenario

_HINTS = {f"loadaware:{resource}": f"expect_{resource}" for resource in RESOURCES}
_HINT_KEYS = {PREFIX + hint for hint in HINTS}


class Specs:
    def __init__(self, scenario: Scenario, cluster: Cluster, hints: bool, real_names: bool) -> None:
        """With `real_names` a flavor is named after its profile even without hints, for a filter's sake."""
        self._cluster, self._hints, self._real_names = cluster, hints, real_names
        self.requests = scenario.requests.to_dict("records")
        self._groups = scenario.about.server_groups
        self._members = scenario.requests.groupby("server_group").indices

    def flavor_name(self, vm: int) -> str:
        request = self.requests[vm]
        by_size = f"{request['vcpus']}c-{request['ram_mb']}m-{request['disk_gb']}g"
        return request["profile"] if request["profile"] and (self._hints or self._real_names) else by_size

    def of(self, vm: int) -> Any:
        request = self.requests[vm]
        flavor = _flavor(request, self.flavor_name(vm), self._hints)
        group = self._group(request["server_group"], vm) if request["server_group"] else None
        return request_spec(identity("vm", vm), flavor, request["zone"] or None, group)

    def _group(self, name: str, newcomer: int) -> Any:
        cluster, group = self._cluster, self._groups[name]
        running = [vm for vm in map(int, self._members[name]) if cluster.hosts_of(vm)]
        return objects.InstanceGroup(
            policy=group.policy,
            policies=[group.policy],
            _rules={"max_server_per_host": str(group.max_server_per_host)},
            members=[identity("vm", vm) for vm in (*running, newcomer)],
            hosts=sorted({cluster.states[row].host for vm in running for row in cluster.hosts_of(vm)}),
        )


def _flavor(request: Mapping[Any, Any], name: str, hints: bool) -> Any:
    if hints:
        stated = {key: request[column] for key, column in _HINTS.items() if not math.isnan(request[column])}
        extra_specs = request["extra_specs"] | {key: str(value) for key, value in stated.items()}
    else:
        extra_specs = {key: value for key, value in request["extra_specs"].items() if key not in _HINT_KEYS}
    return objects.Flavor(
        name=name,
        flavorid=name,
        vcpus=request["vcpus"],
        memory_mb=request["ram_mb"],
        root_gb=request["disk_gb"],
        ephemeral_gb=0,
        swap=0,
        extra_specs=extra_specs,
    )
