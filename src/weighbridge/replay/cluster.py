"""The hosts as Placement and nova-scheduler know them: allocations and builds, and nothing of demand."""

import contextlib
import functools
import heapq
import uuid
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from nova import objects
from nova.scheduler.host_manager import HostState

from nova_loadaware.offline import compute_node
from nova_loadaware.scheduling.metadata import Vm
from weighbridge.errors import InputError
from weighbridge.replay.demand import NOWHERE, Move
from weighbridge.scenario import Scenario
from weighbridge.scenario.aggregates import aggregates_by_host
from weighbridge.scenario.eligibility import RATIOS, SIZES

objects.register_all()

_BUILT, _MOVED, _DELETED = range(3)


@functools.cache
def identity(kind: str, number: int) -> str:
    """A UUID that gives nothing away: a VM's name may well say what it runs."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{kind} {number}"))


class Allocations:
    """What the plugin can read from Placement."""

    def __init__(self, reserved_ram_mb: Sequence[float]) -> None:
        """One figure for each host."""
        self._providers = [identity("host", row) for row in range(len(reserved_ram_mb))]
        self._reserved_ram_mb = dict(zip(self._providers, reserved_ram_mb, strict=True))
        self._generations = dict.fromkeys(self._providers, 0)
        self._consumers: dict[str, dict[str, Vm]] = {provider: {} for provider in self._providers}

    def claim(self, row: int, instance: str, vm: Vm) -> None:
        self._consumers[self._providers[row]][instance] = vm
        self._generations[self._providers[row]] += 1

    def release(self, row: int, instance: str) -> None:
        del self._consumers[self._providers[row]][instance]  # as in Placement, the generation stays

    def generations(self) -> Mapping[str, int]:
        return self._generations

    def consumers(self, provider: str) -> Mapping[str, Vm]:
        return self._consumers[provider]

    def reserved(self, provider: str) -> tuple[float, float]:
        """vCPUs and MB. A scenario's `vcpus` are those that are not reserved."""
        return 0, self._reserved_ram_mb[provider]


class Cluster:
    def __init__(self, scenario: Scenario, nodes: Sequence[str]) -> None:
        """`nodes` are the hypervisors' names, by which the plugin looks their telemetry up."""
        hosts, requests = scenario.hosts, scenario.requests
        self.now = 0.0
        self.nodes = nodes
        self.rows: dict[str, int] = {name: row for row, name in enumerate(hosts["host"])}
        self.host_of = np.full(len(requests), NOWHERE)  # kept after the VM has left
        self.versions = np.zeros(len(hosts), int)  # a host's rises whenever its HostState changes
        self.allocations = Allocations(hosts["reserved_ram_mb"].tolist())

        self._size, self._wanted_zone = requests[SIZES].to_numpy(), requests["zone"].tolist()
        self._in_zone = {zone: (hosts["zone"] == zone).to_numpy() for zone in set(self._wanted_zone) - {""}}
        self._total = np.asfortranarray(hosts[SIZES])  # so that offered() works a resource at a time
        self._reserved = np.outer(hosts["reserved_ram_mb"], [0, 1, 0])
        self._limit = np.asfortranarray((self._total - self._reserved) * hosts[RATIOS].to_numpy(float))
        self._used = np.zeros_like(self._total)
        self._building = [0] * len(hosts)
        self._built_on: dict[int, int] = {}
        self.moves: list[Move] = []  # in the order of their starts
        self._moving: dict[int, Move] = {}
        self._events: list[tuple[float, int, int]] = []

        self._records = [
            _compute_node(row, nodes[row], host) for row, host in enumerate(hosts.to_dict("records"))
        ]
        self.states = [
            HostState(name, node, identity("cell", 1)) for name, node in zip(self.rows, nodes, strict=True)
        ]
        service = {"disabled": False, "last_seen_up": datetime.now(UTC)}
        for row, aggregates in enumerate(aggregates_by_host(hosts, scenario.about)):
            self.states[row].update(service=service, aggregates=aggregates)
            self._report(row)

    def states_at(self, rows: np.ndarray) -> list[Any]:
        return list(map(self.states.__getitem__, rows.tolist()))

    def advance(self, time: float) -> None:
        """Finish the builds and departures up to and including this instant."""
        self.now = time
        while self._events and self._events[0][0] <= time:
            _, event, vm = heapq.heappop(self._events)
            row = self.host_of[vm]
            if event == _BUILT:
                self._building[row := self._built_on.pop(vm)] -= 1
                self._report(row)
                continue
            if move := self._moving.pop(vm, None):
                self._vacate(move.source, vm, identity("migration", vm))
                if event == _MOVED:
                    self.host_of[vm] = move.target
            if event == _DELETED:
                self._vacate(move.target if move else row, vm, identity("vm", vm))

    def start(self, move: Move) -> None:
        """As in Nova, the VM's place on its source passes to the migration."""
        vm = move.vm
        self.allocations.release(move.source, identity("vm", vm))
        self.allocations.claim(move.source, identity("migration", vm), Vm(*self._size[vm, :2].tolist()))
        self._occupy(move.target, vm)
        self.moves.append(move)
        self._moving[vm] = move
        heapq.heappush(self._events, (move.end_s, _MOVED, vm))

    def moves_at(self, time: float) -> list[Move]:
        return [move for move in self.moves if move.start_s <= time < move.end_s]

    def hosts_at(self, time: float) -> np.ndarray:
        """Which host each VM loaded at an earlier time."""
        hosts = self.host_of.copy()
        for move in reversed(self.moves):
            if move.end_s > time:
                hosts[move.vm] = move.source
        return hosts

    def hosts_of(self, vm: int) -> list[int]:
        """Those that it is allocated on now."""
        if move := self._moving.get(vm):
            return [move.source, move.target]
        row = self.host_of[vm]
        return [row] if row != NOWHERE and identity("vm", vm) in self.states[row].instances else []

    def offered(self, vm: int) -> np.ndarray:
        """Which hosts Placement would offer. Its max_unit is a host's total, whatever the ratio."""
        size, zone = self._size[vm], self._wanted_zone[vm]
        fits = ((self._used + size <= self._limit) & (size <= self._total)).all(axis=1)
        return fits & self._in_zone[zone] if zone else fits

    def place(self, vm: int, host: str, built_at: float, leaves_at: float) -> None:
        row = self.host_of[vm] = self._built_on[vm] = self.rows[host]
        self._building[row] += 1
        self._occupy(row, vm)
        heapq.heappush(self._events, (min(built_at, leaves_at), _BUILT, vm))
        heapq.heappush(self._events, (leaves_at, _DELETED, vm))

    def _occupy(self, row: int, vm: int) -> None:
        self._used[row] += self._size[vm]
        instance = objects.Instance(uuid=identity("vm", vm))
        self.states[row].instances[instance.uuid] = instance
        self.allocations.claim(row, instance.uuid, Vm(*self._size[vm, :2].tolist()))
        self._report(row)

    def _vacate(self, row: int, vm: int, consumer: str) -> None:
        self._used[row] -= self._size[vm]
        del self.states[row].instances[identity("vm", vm)]
        self.allocations.release(row, consumer)
        self._report(row)

    def report_cpu(self, shares: Sequence[float | None], time: float) -> None:
        """As nova-compute's CPU monitor does: a whole percentage, rounded down."""
        at = datetime.fromtimestamp(time, UTC)
        self.versions += 1
        for state, share in zip(self.states, shares, strict=True):
            state.metrics = objects.MonitorMetricList(objects=[])
            if share is not None:
                state.metrics.objects.append(
                    objects.MonitorMetric(
                        name="cpu.percent", value=int(share * 100), timestamp=at, source="replay"
                    )
                )

    @contextlib.contextmanager
    def showing(self, fields_by_host: Mapping[str, Mapping[str, Any]]) -> Iterator[None]:
        """Let HostStates show other values inside the block."""
        with contextlib.ExitStack() as stack:
            self.versions += 1
            stack.callback(np.add, self.versions, 1, self.versions)
            for host, fields in fields_by_host.items():
                state = self.states[self.rows[host]]
                for field, value in fields.items():
                    if not hasattr(state, field):
                        raise InputError(f"{host}: Nova's HostState has no field {field!r}")
                    stack.callback(setattr, state, field, getattr(state, field))
                    setattr(state, field, value)
            yield

    def _report(self, row: int) -> None:
        """Write the host's record as its resource tracker would, and let Nova read it."""
        state, record = self.states[row], self._records[row]
        record.vcpus_used, ram_mb, record.local_gb_used = (self._used[row] + self._reserved[row]).tolist()
        record.free_ram_mb = record.memory_mb - ram_mb
        record.free_disk_gb = record.local_gb - record.local_gb_used
        record.stats = {"num_instances": str(len(state.instances)), "io_workload": str(self._building[row])}
        metrics = state.metrics  # a claim leaves them as they were
        state.update(compute=record)
        state.metrics = metrics
        self.versions[row] += 1


def _compute_node(row: int, node: str, host: Mapping[Any, Any]) -> Any:
    sizes = {"vcpus": host["vcpus"], "memory_mb": host["ram_mb"], "local_gb": host["disk_gb"]}
    return compute_node(identity("host", row), node, **sizes, **{ratio: host[ratio] for ratio in RATIOS})
