"""Simulated VMs, as a libvirt exporter would show them to the plugin."""

import sys

import numpy as np

from nova_loadaware.arithmetic.roster import NONE, Reading, key
from weighbridge.replay.cluster import Cluster, identity
from weighbridge.replay.specs import Specs
from weighbridge.replay.telemetry import SimulatedHosts
from weighbridge.scenario import Scenario


class SimulatedGuests:
    """What each was served at the instant of a reading."""

    most_readings = sys.maxsize  # a live scheduler would have made them all between two requests

    def __init__(
        self, scenario: Scenario, cluster: Cluster, hosts: SimulatedHosts, specs: Specs, step_s: int
    ) -> None:
        self._hosts, self.capacity, self.oldest = hosts, hosts.capacity, -2.0 * step_s
        count = len(scenario.requests)
        self.keys = np.array([key(identity("vm", vm)) for vm in range(count)], np.int64)
        self.host_keys = np.array(list(map(key, cluster.nodes)), np.int64)
        self.sizes = scenario.requests[["vcpus", "ram_mb"]].to_numpy(float)
        self._kinds = np.full((count, 3), NONE)
        self._kinds[:, 0] = [key(specs.flavor_name(vm)) for vm in range(count)]

    def read(self, at: int) -> Reading:
        vms, served, saturated, hosts = self._hosts.guests(at)
        watched = np.delete(self.host_keys, self._hosts.unknown(at))
        return Reading(
            self.keys[vms],
            self.host_keys[hosts],
            self._kinds[vms],
            self.sizes[vms],
            served,
            saturated,
            watched,
        )
