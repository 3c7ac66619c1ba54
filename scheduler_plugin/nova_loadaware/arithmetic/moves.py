"""Which few VMs to move, so that hosts are less often overloaded. Pure functions.

Unless it says otherwise, an array has a row for each host or VM, and a column for each of HINTS.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nova_loadaware.arithmetic import risk
from nova_loadaware.hints import HINTS

LINK_SHARE = 0.5  # of the slower host's link, for copying a VM's RAM
_NET = HINTS.index("net_mbit_s")
_MBIT_PER_MB = 2**20 * 8 / 1e6
_USUAL_LINK_MBIT_S = 1000  # where a host's is not known
_MOST_SOURCES, _MOST_VMS = 50, 12  # that are tried in one plan, and on one host
# These were fitted by replay, to two weeks of the Bitbrains trace.
_BACKGROUND_DEVIATION = 0.05
_LEAST_GAIN = 0.02
_DEAREST = 6.0  # times that, when the budget is spent
_SAVED_DAYS = 1.0  # for which an unused budget is kept
_HORIZON_S = 4 * 3600  # for which a gain is expected to last

# Takes a VM and some hosts, and gives the first that the VM may go to.
FirstAllowed = Callable[[int, np.ndarray], int | None]


class Hosts(NamedTuple):
    capacity: np.ndarray  # infinite where none is known
    is_free: np.ndarray  # not part of a move now


class Vms(NamedTuple):
    host: np.ndarray  # a row of Hosts
    level: np.ndarray
    variance: np.ndarray
    ram_mb: np.ndarray
    may_move: np.ndarray


class Budget(NamedTuple):
    """In moves."""

    left: float = 0
    most: float = 1

    def after(self, seconds: float, vms: int, per_100_vm_days: float) -> "Budget":
        daily = vms * per_100_vm_days / 100
        most = max(daily * _SAVED_DAYS, 1)
        return Budget(min(self.left + daily * seconds / 86400, most) if daily else 0, most)

    def spent(self, moves: int) -> "Budget":
        """An operator may empty a whole host, which must not stop the rebalancer for weeks."""
        return Budget(max(self.left - moves, 0), self.most)

    @property
    def least_gain(self) -> float:
        """The fewer moves are left, the more one must gain, so that some remain for emergencies."""
        return _LEAST_GAIN * _DEAREST ** (1 - self.left / self.most)


class Move(NamedTuple):
    vm: int
    source: int
    target: int
    copy_s: float
    resource: str  # the one of HINTS that most threatens the source
    level: float  # the source's expected load of that, as a share of its capacity
    swing: float  # its standard deviation
    gain: float  # the fall in the two hosts' risk, less the cost of the copy


def mbit(ram_mb: np.ndarray | float) -> np.ndarray | float:
    return ram_mb * _MBIT_PER_MB


class _Fleet(NamedTuple):
    level: np.ndarray
    variance: np.ndarray
    capacity: np.ndarray

    def risks(self, rows: Any = slice(None), level: Any = 0, variance: Any = 0) -> np.ndarray:
        """Of those hosts, with that much more load."""
        capacity = self.capacity[rows]
        swing = np.maximum(self.variance[rows] + variance, 0) / capacity**2 + _BACKGROUND_DEVIATION**2
        return risk.standing_risks((self.level[rows] + level) / capacity, swing)


def plan(hosts: Hosts, vms: Vms, first_allowed: FirstAllowed, budget: Budget, most: int) -> list[Move]:
    """At most so many moves, within the budget. No two share a host."""
    level, variance = (
        np.column_stack([np.bincount(vms.host, column, len(hosts.capacity)) for column in each.T])
        for each in (vms.level, vms.variance)
    )
    fleet, is_free, moves = _Fleet(level, variance, hosts.capacity), hosts.is_free.copy(), list[Move]()
    risks = fleet.risks().sum(axis=1)
    for source in np.argsort(-risks * is_free, kind="stable")[:_MOST_SOURCES].tolist():
        if len(moves) + 1 > min(budget.left, most) or risks[source] < budget.least_gain:
            break
        if is_free[source] and (
            move := _best_off(source, fleet, risks, vms, is_free, first_allowed, budget.least_gain)
        ):
            moves.append(move)
            is_free[[source, move.target]] = False
    return moves


def _best_off(
    source: int,
    fleet: _Fleet,
    risks: np.ndarray,
    vms: Vms,
    is_free: np.ndarray,
    first_allowed: FirstAllowed,
    least: float,
) -> Move | None:
    own = np.flatnonzero((vms.host == source) & vms.may_move)
    reliefs = risks[source] - fleet.risks(source, -vms.level[own], -vms.variance[own]).sum(axis=1)
    if not (reliefs > least).any():
        return None
    links = np.where(np.isinf(fleet.capacity[:, _NET]), _USUAL_LINK_MBIT_S, fleet.capacity[:, _NET])
    copy = np.zeros_like(fleet.level)  # to each target
    copy[:, _NET] = LINK_SHARE * np.minimum(links[source], links)
    strains = (fleet.risks(source, copy) + fleet.risks(level=copy)).sum(axis=1) - risks[source] - risks
    worst = int(fleet.risks(source).argmax())
    level, swing = (
        np.array([fleet.level[source, worst], fleet.variance[source, worst] ** 0.5])
        / fleet.capacity[source, worst]
    )
    best = None
    for index in np.argsort(-reliefs, kind="stable")[:_MOST_VMS].tolist():
        if reliefs[index] <= least:
            break
        vm = int(own[index])
        after = fleet.risks(level=vms.level[vm], variance=vms.variance[vm]).sum(axis=1)
        copy_s = mbit(vms.ram_mb[vm]) / copy[:, _NET]
        copying = np.minimum(copy_s / _HORIZON_S, 1)
        gains = (reliefs[index] - (after - risks)) * (1 - copying) - strains * copying
        # No target may end up worse than the source is, or one host would be given up for the others.
        gains *= is_free & (after < risks[source])
        better = np.flatnonzero(gains > least)
        if (
            better.size
            and (target := first_allowed(vm, better[np.argsort(-gains[better], kind="stable")])) is not None
        ):
            least = float(gains[target])
            best = Move(
                vm, source, target, float(copy_s[target]), HINTS[worst], float(level), float(swing), least
            )
    return best
