"""Simulated hosts, as a telemetry source for the plugin's monitor."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nova_loadaware.options import EVERY_HOST, Settings
from nova_loadaware.samples import Batch, Sample, TelemetryError
from weighbridge.errors import InputError
from weighbridge.replay.cluster import Cluster
from weighbridge.replay.demand import NET, NOWHERE, Demand, capacities
from weighbridge.scenario import Scenario
from weighbridge.scenario.model import LONGEST_S

_STEPS_KEPT = 32


def simulated_settings(scenario: Scenario, nodes: Sequence[str], options: Mapping[str, Any]) -> Settings:
    """[loadaware] as an operator of the scenario's hosts would set it, with `options` on top."""
    interval = options.get("sample_interval", scenario.about.sampling_interval_s)
    if interval < 1 or interval % 1:
        raise InputError(f"{scenario.name}: sampling_interval_s is {interval:g}; replay needs whole seconds")
    defaults = Settings()
    fitted: dict[str, Any] = {
        "sample_interval": int(interval),
        # A simulated sample is of an instant, and a VM's demand starts when it arrives.
        "sample_delay": 0.0,
        "rate_window": 0,
        "vm_warmup": 0.0,
        "guest_interval": math.ceil(defaults.guest_interval / interval) * int(interval),
        "prometheus_timeout": LONGEST_S,  # or a slow machine would leave a history half read
        "max_sample_age": interval * defaults.max_sample_age / defaults.sample_interval,
    }
    capacity = {}
    for option in ("cpu_cores", "disk_mbyte_s", "disk_iops", "net_mbit_s"):
        stated = options.get(option, {})
        values = (
            stated.get(host, stated.get(EVERY_HOST, value))
            for host, value in zip(scenario.hosts["host"], scenario.hosts[option].tolist(), strict=True)
        )
        capacity[option] = {
            node: value for node, value in zip(nodes, values, strict=True) if not math.isnan(value)
        }
    try:
        return Settings(**{**fitted, **options, **capacity})
    except (TypeError, ValueError) as error:
        raise InputError(f"[loadaware] options: {error}") from error


class SimulatedHosts:
    """Each host's load at the instant of a step: its VMs' demand, but never more than it can serve."""

    name = "The simulated telemetry"

    def __init__(self, scenario: Scenario, demand: Demand, cluster: Cluster) -> None:
        self._demand, self._cluster = demand, cluster
        self.capacity = capacities(scenario)
        self.capacity[:, 1] = np.maximum(self.capacity[:, 1] - scenario.hosts["reserved_ram_mb"], 1)
        # The monitor asks for its latest steps twice: for the snapshot, and for the history.
        self._samples = functools.lru_cache(_STEPS_KEPT)(self._measure)

    def fetch(self, after: float, until: float, step: int) -> Batch:
        if until >= self._cluster.now:
            raise TelemetryError(f"was asked at {self._cluster.now} s about the future, {until} s")
        steps = range(int(after) + step, int(until) + 1, step)
        return Batch([sample for at in steps for sample in self._samples(at)])

    def guests(self, time: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The VMs that ran then, what each was served, where its host had no more to give, and that host."""
        running, hosts, used, load = self._demanded(time)
        served = used / np.maximum(load / self.capacity, 1)[hosts]
        return running, served, (load >= self.capacity)[hosts], hosts

    def unknown(self, time: float) -> list[int]:
        """A host that had VMs already was not idle before the scenario: nothing is known of it."""
        return self._cluster.hosts_at(time)[self._demand.is_standing].tolist() if time < 0 else []

    def _demanded(self, time: float) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The VMs that ran, their hosts, their demand, and each host's."""
        demand, host_of = self._demand, self._cluster.hosts_at(time)
        running = np.flatnonzero((host_of != NOWHERE) & (demand.arrival <= time) & (time < demand.departure))
        hosts, used = host_of[running], demand.at(running, time)
        load = np.column_stack([np.bincount(hosts, each, len(self.capacity)) for each in used.T]).astype(
            float
        )
        for move in self._cluster.moves_at(time):
            load[[move.source, move.target], NET] += move.mbit_s * (time < demand.departure[move.vm])
        return running, hosts, used, load

    def _measure(self, time: int) -> list[Sample]:
        *_, load = self._demanded(time)
        load = np.minimum(load, self.capacity)
        load[:, :2] /= self.capacity[:, :2]  # CPU and RAM are reported as shares, the rest as rates
        unknown = set(self.unknown(time))
        return [
            Sample(self._cluster.nodes[row], time, cpu, ram, disk, iops, None, net)
            for row, (cpu, ram, disk, net, iops) in enumerate(load.tolist())
            if row not in unknown
        ]
