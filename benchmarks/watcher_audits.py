"""Runs one of OpenStack Watcher's strategies as a continuous audit of a replay, and applies its plans.

The strategies, the compute model and the parameters' defaults are Watcher's own code. This file stands in
for what needs a cloud: the model's collector, the datasource, the audit's timer and the applier.
"""

import functools
import logging
import random
from collections.abc import Callable
from copy import copy, deepcopy
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from networkx import NetworkXError
from oslo_config import cfg

from weighbridge.replay.cluster import Cluster
from weighbridge.replay.demand import MEASURES, NOWHERE, Demand, Move
from weighbridge.replay.rebalancing import start_move
from weighbridge.replay.telemetry import SimulatedHosts
from weighbridge.scenario import Scenario

# Nova and Watcher declare options of the same names, so Watcher gets a configuration of its own.
with mock.patch.object(cfg, "CONF", cfg.ConfigOpts()):
    from watcher.common import utils
    from watcher.decision_engine.model import element, model_root
    from watcher.decision_engine.strategy import strategies
    from watcher.decision_engine.strategy.strategies import workload_stabilization

STRATEGIES = {
    each.get_name(): each for each in (strategies.WorkloadStabilization, strategies.WorkloadBalance)
}
CPU, RAM = MEASURES.index("cpu_cores"), MEASURES.index("ram_mb")
KIB_PER_MIB = 1024

logging.getLogger("watcher").setLevel(logging.ERROR)  # it warns whenever no host can take a VM

# The strategy copies its table of hosts' loads twice for each move that it weighs. The table is two levels
# deep, so this gives the same copy several times sooner.
workload_stabilization.copy = SimpleNamespace(
    copy=copy, deepcopy=lambda loads: {host: load.copy() for host, load in loads.items()}
)


class Audit(NamedTuple):
    strategy: str
    interval_s: int
    parameters: dict[str, Any]  # as in `openstack optimize audit create -p`


class Migration(NamedTuple):
    vm: int
    source: int
    target: int


class ComputeModel(model_root.ModelRoot):
    """Watcher's model of the cloud. A VM's `name` and a host's `hostname` are their rows in the scenario."""

    def __init__(self, scenario: Scenario) -> None:
        super().__init__()
        self._hosts = [
            element.ComputeNode(
                uuid=f"host-{row}",
                hostname=str(row),
                vcpus=host["vcpus"],
                vcpu_reserved=0,
                vcpu_ratio=host["cpu_allocation_ratio"],
                memory=host["ram_mb"],
                memory_mb_reserved=host["reserved_ram_mb"],
                memory_ratio=host["ram_allocation_ratio"],
                disk=host["disk_gb"],
                disk_gb_reserved=0,
                disk_ratio=host["disk_allocation_ratio"],
            )
            for row, host in enumerate(scenario.hosts.to_dict("records"))
        ]
        self._vms = [
            element.Instance(
                uuid=f"vm-{row}", name=str(row), vcpus=vm["vcpus"], memory=vm["ram_mb"], disk=vm["disk_gb"]
            )
            for row, vm in enumerate(scenario.requests.to_dict("records"))
        ]
        self._host_of = np.full(len(self._vms), NOWHERE)
        for host in self._hosts:
            self.add_node(host)

    def show(self, host_of: np.ndarray) -> None:
        for vm in np.flatnonzero(host_of != self._host_of).tolist():
            if self._vms[vm].uuid in self:
                self.remove_instance(self._vms[vm])
            if host_of[vm] != NOWHERE:
                self.add_instance(self._vms[vm])
                self.map_instance(self._vms[vm], self._hosts[host_of[vm]])
        self._host_of = host_of.copy()

    def migrate_instance(self, instance: Any, source_node: Any, destination_node: Any) -> bool:
        """A strategy tries its moves on the model, and `show` must undo those that never happened."""
        if moved := super().migrate_instance(instance, source_node, destination_node):
            self._host_of[int(instance.name)] = int(destination_node.hostname)
        return moved

    def to_string(self) -> str:
        """Every audit writes the model as XML twice, only for a debug log."""
        return ""


class Datasource:
    """Means of the samples from `period` seconds ago until before `now`, in Watcher's units."""

    NAME = "replay"

    def __init__(self, scenario: Scenario, source: SimulatedHosts) -> None:
        self._source, self._step_s = source, int(scenario.about.sampling_interval_s)
        self._vcpus = scenario.requests["vcpus"].to_numpy()
        self._samples = {"instance": functools.cache(self._vms), "compute_node": functools.cache(self._hosts)}
        self.advance(0)

    def advance(self, now: float) -> None:
        self._now = int(now)
        self._means: dict[tuple[str, int], list[float | None]] = {}

    def statistic_aggregation(
        self, resource: Any, resource_type: str, meter: str, period: int, aggregate: str, granularity: int
    ) -> float | None:
        if aggregate != "mean":
            raise NotImplementedError(f"the aggregate {aggregate!r}")
        if (meter, period) not in self._means:
            times = range(self._now - self._step_s, max(self._now - period, 0) - 1, -self._step_s)
            samples = np.array([self._samples[resource_type](time)[meter] for time in times])
            sums, counts = np.nansum(samples, axis=0).tolist(), np.isfinite(samples).sum(axis=0).tolist()
            self._means[meter, period] = [
                total / count if count else None for total, count in zip(sums, counts, strict=True)
            ]
        row = resource.name if resource_type == "instance" else resource.hostname
        return self._means[meter, period][int(row)]

    def _vms(self, time: int) -> dict[str, np.ndarray]:
        vms, served = self._source.guests(time)[:2]
        cores, ram_mb = np.full((2, len(self._vcpus)), np.nan)
        cores[vms], ram_mb[vms] = served[:, CPU], served[:, RAM]
        percent = np.minimum(100 * cores / self._vcpus, 100)
        return {"instance_cpu_usage": percent, "instance_ram_usage": ram_mb}

    def _hosts(self, time: int) -> dict[str, np.ndarray]:
        samples = self._source.fetch(time - self._step_s, time, self._step_s).samples
        cpu_share, ram_share = np.array([(sample.cpu, sample.ram) for sample in samples]).T
        ram_kib = ram_share * self._source.capacity[:, RAM] * KIB_PER_MIB
        return {"host_cpu_usage": 100 * cpu_share, "host_ram_usage": ram_kib}


class Watcher:
    """A replay's mover. As in Watcher, an audit is skipped while the last plan is still being applied."""

    def __init__(
        self, audit: Audit, scenario: Scenario, demand: Demand, cluster: Cluster, source: SimulatedHosts
    ) -> None:
        self._audit, self._scenario, self._demand = audit, scenario, demand
        self._cluster, self._source = cluster, source
        self._model, self._datasource = ComputeModel(scenario), Datasource(scenario, source)
        self._parameters = deepcopy(audit.parameters)
        schema = STRATEGIES[audit.strategy].get_schema()
        utils.StrictDefaultValidatingDraft4Validator(schema).validate(self._parameters)  # adds the defaults
        self._waiting: list[Migration] = []
        self.audits = self.failed_audits = self.refused_moves = 0
        random.seed(0)  # workload_stabilization draws its targets from the global generator

    def act(self, now: float, eligible: Callable[[int], np.ndarray]) -> list[Move]:
        busy = {host for move in self._cluster.moves_at(now) for host in (move.source, move.target)}
        if now % self._audit.interval_s == 0 and not (busy or self._waiting):
            self._waiting = self._plan(now)
        started, still_waiting = [], []
        for migration in self._waiting:
            vm, source, target = migration
            if self._demand.departure[vm] <= now:
                continue
            if busy & {source, target}:
                still_waiting.append(migration)
            elif target in eligible(vm):
                started.append(start_move(self._scenario, self._cluster, vm, target, now))
                busy |= {source, target}
            else:
                self.refused_moves += 1
        self._waiting = still_waiting
        return started

    def _plan(self, now: float) -> list[Migration]:
        # A VM joins the model with its first sample: workload_balance fails on one that has none.
        sampled = self._source.guests(now - self._scenario.about.sampling_interval_s)[0]
        running = sampled[self._demand.departure[sampled] > now]
        host_of = np.full(len(self._cluster.host_of), NOWHERE)
        host_of[running] = self._cluster.host_of[running]
        self._model.show(host_of)
        self._datasource.advance(now)

        strategy = STRATEGIES[self._audit.strategy](utils.Struct())
        strategy._compute_model, strategy._datasource_backend = self._model, self._datasource
        strategy.input_parameters.update(self._parameters)
        self.audits += 1
        try:
            solution = strategy.execute()
        except NetworkXError:
            # Given several targets for a VM, workload_stabilization may move it twice from the same host.
            # Watcher would end the audit for good; here it only loses this plan.
            self.failed_audits += 1
            return []
        return [
            Migration(int(each["resource_name"]), int(each["source_node"]), int(each["destination_node"]))
            for each in (action["input_parameters"] for action in solution.actions)
        ]
