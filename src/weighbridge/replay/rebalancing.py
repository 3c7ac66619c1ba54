"""Gives the plugin's planner what it would measure of simulated VMs, and carries its moves out."""

import math
from collections import defaultdict
from collections.abc import Callable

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


class Rebalancer:
    def __init__(self, scenario: Scenario, demand: Demand, cluster: Cluster, source: SimulatedHosts) -> None:
        self._demand, self._cluster, self._source = demand, cluster, source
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
        return [self._start(int(vms[each.vm]), each, now) for each in planned]

    def _start(self, vm: int, planned: moves.Move, now: float) -> Move:
        seconds = math.ceil(planned.copy_s / self._step_s) * self._step_s
        rate = float(moves.mbit(self._ram_mb[vm])) / seconds
        self._cluster.start(move := Move(vm, now, now + seconds, planned.source, planned.target, rate))
        self._has_left[vm].append(move.source)
        self._rests_until[vm] = move.end_s + _REST_S
        return move
