"""Gives the plugin's planner what it would measure of simulated VMs, and carries its moves out."""

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Protocol

import numpy as np

from nova_loadaware.arithmetic import habits, moves
from nova_loadaware.arithmetic.habits import Habits
from weighbridge.replay.cluster import Cluster
from weighbridge.replay.demand import Demand, Move
from weighbridge.replay.telemetry import SimulatedHosts
from weighbridge.scenario import Scenario

MOVES_PER_VM_DAY = 0.05
_REST_S = 3600  # after a move
_LEAST_SAMPLES = 2


class Mover(Protocol):
    def act(self, now: float, eligible: Callable[[int], np.ndarray]) -> list[Move]:
        """Start moves at a sampling instant, knowing only earlier samples. `eligible` gives a VM's hosts."""


class Rebalancer:
    def __init__(self, scenario: Scenario, demand: Demand, cluster: Cluster, source: SimulatedHosts) -> None:
        self._scenario, self._demand, self._cluster, self._source = scenario, demand, cluster, source
        self._step_s, self._ram_mb = (
            scenario.about.sampling_interval_s,
            scenario.requests["ram_mb"].to_numpy(),
        )
        # No filter keeps a soft group's wish, and a move must not undo it.
        soft = [
            name for name, group in scenario.about.server_groups.items() if group.policy.startswith("soft")
        ]
        self._rests_until = np.where(scenario.requests["server_group"].isin(soft), np.inf, 0.0)
        self._habits = Habits.unknown(len(self._ram_mb))
        self._has_left: dict[int, list[int]] = defaultdict(list)
        self._budget = moves.Budget()

    def act(self, now: float, eligible: Callable[[int], np.ndarray]) -> list[Move]:
        """At a sampling instant, on the sample before it. `eligible` gives a VM's allowed hosts."""
        cluster, step_s = self._cluster, self._step_s
        vms, served, saturated = self._source.guests(now - step_s)
        seen = habits.updated(Habits(*(each[vms] for each in self._habits)), served, saturated, step_s)
        for kept, new in zip(self._habits, seen, strict=True):
            kept[vms] = new
        self._budget = self._budget.after(step_s, len(vms), MOVES_PER_VM_DAY)
        if self._budget.left < 1:
            return []

        here = self._demand.departure[vms] > now
        vms, seen = vms[here], Habits(*(each[here] for each in seen))
        hosts, is_free = cluster.host_of[vms], np.ones(len(cluster.states), bool)
        for move in cluster.moves_at(now):
            hosts[vms == move.vm], is_free[[move.source, move.target]] = move.target, False
        may_move = (self._rests_until[vms] <= now) & (seen.watched_s[:, 0] >= _LEAST_SAMPLES * step_s)

        def may_take(index: int) -> np.ndarray:
            allowed = np.zeros(len(is_free), bool)
            allowed[eligible(vm := int(vms[index]))] = True
            allowed[self._has_left[vm]] = False
            return allowed

        planned = moves.plan(
            moves.Hosts(self._source.capacity, is_free),
            moves.Vms(hosts, seen.level, seen.variance, self._ram_mb[vms], may_move),
            may_take,
            self._budget,
        )
        self._budget = self._budget._replace(left=self._budget.left - len(planned))
        started = [
            start_move(self._scenario, cluster, int(vms[each.vm]), each.target, now) for each in planned
        ]
        for move in started:
            self._has_left[move.vm].append(move.source)
            self._rests_until[move.vm] = move.end_s + _REST_S
        return started


def start_move(scenario: Scenario, cluster: Cluster, vm: int, target: int, now: float) -> Move:
    """It copies the VM's RAM at no more than half the slower link, and ends on a sampling instant."""
    source, step_s = int(cluster.host_of[vm]), scenario.about.sampling_interval_s
    mbit = float(moves.mbit(scenario.requests["ram_mb"].iat[vm]))
    fastest = moves.LINK_SHARE * scenario.hosts["net_mbit_s"].iloc[[source, target]].min()
    seconds = math.ceil(mbit / fastest / step_s) * step_s
    cluster.start(move := Move(vm, now, now + seconds, source, target, mbit / seconds))
    return move
