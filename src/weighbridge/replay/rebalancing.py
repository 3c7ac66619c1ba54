"""Puts a simulated cloud to the plugin's planner, and carries its moves out."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from nova_loadaware.arithmetic import moves
from nova_loadaware.guests import Guests
from nova_loadaware.hints import must_stay
from nova_loadaware.options import Settings
from nova_loadaware.rebalancing import planner
from weighbridge.replay.cluster import Cluster
from weighbridge.replay.demand import NOWHERE, Demand, Move
from weighbridge.replay.guests import SimulatedGuests
from weighbridge.scenario import Scenario


class Mover(Protocol):
    def act(self, now: float, eligible: Callable[[int], np.ndarray]) -> list[Move]:
        """Start moves at a sampling instant, knowing only earlier samples. `eligible` gives a VM's hosts."""


class Rebalancer:
    """Its budget starts empty, so that no replay exceeds it, however short."""

    def __init__(
        self,
        scenario: Scenario,
        demand: Demand,
        cluster: Cluster,
        source: SimulatedGuests,
        guests: Guests,
        settings: Settings,
    ) -> None:
        self._scenario, self._demand, self._cluster = scenario, demand, cluster
        self._source, self._guests, self._settings = source, guests, settings
        zones = scenario.hosts["zone"].factorize()[0]
        self._hosts = planner.Hosts(source.host_keys, source.capacity, zones, np.ones(len(zones), bool))
        # No filter keeps a soft group's wish, and a move must not undo it.
        soft = [
            name for name, group in scenario.about.server_groups.items() if group.policy.startswith("soft")
        ]
        requests = scenario.requests
        self._may_move = ~(
            requests["server_group"].isin(soft) | requests["extra_specs"].map(must_stay)
        ).to_numpy(bool)
        self._past: list[planner.Migration] = []
        self._budget, self._read_at = moves.Budget(), 0.0

    def act(self, now: float, eligible: Callable[[int], np.ndarray]) -> list[Move]:
        self._guests.refresh(now)
        roster, cluster, settings = self._guests.roster, self._cluster, self._settings
        if roster.time <= self._read_at or settings.shadow:
            return []
        vms = np.flatnonzero((cluster.host_of != NOWHERE) & (now < self._demand.departure))
        measured = int((roster.vms["seen"] == roster.time).sum())
        self._budget = self._budget.after(
            roster.time - self._read_at, measured, settings.moves_per_100_vm_days
        )
        self._read_at = roster.time
        if self._budget.left < 1:
            return []

        def first_allowed(index: int, targets: np.ndarray) -> int | None:
            return next(iter(targets[np.isin(targets, eligible(int(vms[index])))].tolist()), None)

        self._past = [each for each in self._past if each.ended > now - planner.MEMORY_S]
        running = planner.Vms(
            self._source.keys[vms], cluster.host_of[vms], self._source.sizes[vms], self._may_move[vms]
        )
        planned = planner.plan(
            self._hosts, running, roster, self._past, first_allowed, self._budget, now, settings
        )
        self._budget = self._budget.spent(len(planned))
        started = [
            start_move(self._scenario, cluster, int(vms[each.vm]), each.target, now) for each in planned
        ]
        self._past += (
            planner.Migration(
                int(self._source.keys[each.vm]), each.source, each.target, each.start_s, each.end_s
            )
            for each in started
        )
        return started


def start_move(scenario: Scenario, cluster: Cluster, vm: int, target: int, now: float) -> Move:
    """It copies the VM's RAM at no more than half the slower link, and ends on a sampling instant."""
    source, step_s = int(cluster.host_of[vm]), scenario.about.sampling_interval_s
    mbit = float(moves.mbit(scenario.requests["ram_mb"].iat[vm]))
    fastest = moves.LINK_SHARE * scenario.hosts["net_mbit_s"].iloc[[source, target]].min()
    seconds = math.ceil(mbit / fastest / step_s) * step_s
    cluster.start(move := Move(vm, now, now + seconds, source, target, mbit / seconds))
    return move
