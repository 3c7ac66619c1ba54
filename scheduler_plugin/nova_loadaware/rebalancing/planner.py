"""From a cloud, its measured VMs and its past migrations to a few moves. Pure, and the same in replay.

Nothing is remembered between plans: Nova's own record of migrations says which VMs rest, and what is spent.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nova_loadaware.arithmetic import moves
from nova_loadaware.arithmetic.forecast import USUAL_USE
from nova_loadaware.arithmetic.moves import Budget, FirstAllowed, Move
from nova_loadaware.arithmetic.roster import VM, Roster, habits_of
from nova_loadaware.options import Settings

MEMORY_S = 7 * 86400  # of migrations
NO_HOST = -1
_REST_S = 3600  # after a move
_REST_AFTER_FAILURE_S = 86400  # of the VM, and of the host as a target
_LEAST_READINGS = 2


class Hosts(NamedTuple):
    key: np.ndarray  # in the roster
    capacity: np.ndarray  # a column for each of HINTS; infinite where none is known
    realm: np.ndarray  # a VM stays among the hosts that have the same number
    takes_part: np.ndarray


class Vms(NamedTuple):
    """Those that are running."""

    key: np.ndarray
    host: np.ndarray  # a row of Hosts
    size: np.ndarray  # vCPUs and RAM
    may_move: np.ndarray


class Migration(NamedTuple):
    """Of any kind, and whoever asked for it."""

    vm: int  # its key
    source: int  # a row of Hosts, or NO_HOST
    target: int
    began: float
    ended: float = math.inf
    failed: bool = False
    is_live: bool = True


def budget_at(now: float, past: Sequence[Migration], vms: int, settings: Settings) -> Budget:
    """As if it had been full when memory begins."""
    budget, time = Budget().after(math.inf, vms, settings.moves_per_100_vm_days), now - MEMORY_S
    for began in sorted(each.began for each in past if each.is_live and each.began > now - MEMORY_S):
        budget, time = budget.after(began - time, vms, settings.moves_per_100_vm_days).spent(1), began
    return budget.after(max(now - time, 0), vms, settings.moves_per_100_vm_days)


def paused_until(past: Sequence[Migration], settings: Settings) -> float:
    """Each live migration that fails in a row doubles the pause."""
    ended = sorted((each for each in past if each.is_live and each.ended < math.inf), key=lambda m: -m.ended)
    failures = next((count for count, each in enumerate(ended) if not each.failed), len(ended))
    if not failures:
        return -math.inf
    return ended[0].ended + min(settings.guest_interval * 2 ** min(failures, 20), _REST_AFTER_FAILURE_S)


def plan(
    hosts: Hosts,
    vms: Vms,
    roster: Roster,
    past: Sequence[Migration],
    first_allowed: FirstAllowed,
    budget: Budget,
    now: float,
    settings: Settings,
) -> list[Move]:
    """A move's `vm` is a row of `vms`."""
    is_free, resting = np.append(hosts.takes_part, False), []  # the last is for NO_HOST
    has_left, has_failed, under_way = defaultdict(list), [], 0
    for each in past:
        if each.ended > now:
            is_free[[each.source, each.target]], under_way = False, under_way + 1
        if now < each.ended + (_REST_AFTER_FAILURE_S if each.failed else _REST_S):
            resting.append(each.vm)
            has_failed += [each.target] * each.failed
        if not each.failed and each.ended > now - MEMORY_S:
            has_left[each.vm].append(each.source)

    # What a host uses for itself is one more VM, which stays.
    rows, own = roster.rows(np.concatenate([vms.key, hosts.key])), (0, len(hosts.key))
    known = np.zeros(len(rows), VM)
    known[rows >= 0] = roster.vms[rows[rows >= 0]]
    habits, size = habits_of(known), np.pad(vms.size, [own, (0, 0)])
    level, watched_s = habits.level, habits.watched_s[:, 0]
    level[watched_s == 0, :2] = USUAL_USE * size[watched_s == 0]
    may_move = np.pad(vms.may_move & ~np.isin(vms.key, resting), own)
    may_move &= (watched_s >= _LEAST_READINGS * settings.guest_interval) & (known["seen"] == roster.time)

    def within_bounds(vm: int, targets: np.ndarray) -> int | None:
        targets = targets[hosts.realm[targets] == hosts.realm[vms.host[vm]]]
        targets = targets[~np.isin(targets, has_left[int(vms.key[vm])] + has_failed)]
        return first_allowed(vm, targets) if targets.size else None

    return moves.plan(
        moves.Hosts(hosts.capacity, is_free[:-1]),
        moves.Vms(np.concatenate([vms.host, np.arange(*own)]), level, habits.variance, size[:, 1], may_move),
        within_bounds,
        budget,
        settings.moves_at_once - under_way,
    )
