"""Which VMs have been measured, where each is, and which have left a host lately. Pure functions.

VMs, hosts, flavors, projects and images are all known by key(), so that a large cloud's tables stay small.
"""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from nova_loadaware.arithmetic import habits
from nova_loadaware.arithmetic.habits import Habits
from nova_loadaware.hints import HINTS

NONE = 0  # in place of a key
_LOADS = (float, len(HINTS))
_HABITS = [("watched_s", float, (1,)), ("mean", *_LOADS), ("square", *_LOADS), ("lately", *_LOADS)]
# `kind` is the flavor, the project and the image, and `size` is vCPUs and RAM.
KIND = np.dtype([("key", np.int64), ("kind", np.int64, 3)])
VM = np.dtype(
    [*KIND.descr, ("size", float, 2), ("host", np.int64), ("since", float), ("seen", float), *_HABITS]
)
_GONE_KEPT, _GONE_KEPT_S = 20_000, 30 * 86400  # VMs that no longer run still say what their kind does


def key(name: str | None) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest()) if name else NONE


class Reading(NamedTuple):
    """A row for each running VM. What a host uses beside its VMs is one more, with its key and no size."""

    key: np.ndarray
    host: np.ndarray
    kind: np.ndarray
    size: np.ndarray
    served: np.ndarray  # a column for each of HINTS; NaN where the VM could not be measured this time
    saturated: np.ndarray  # where its host had no more to give
    watched: np.ndarray  # the hosts whose VMs are all in the reading


class Roster(NamedTuple):
    """An array of VM is sorted by key. `since` is when it came to its host, and `seen` its last reading."""

    time: float = -math.inf  # of the last reading
    vms: np.ndarray = np.zeros(0, VM)  # `host` is NONE for one that no longer runs
    departed: np.ndarray = np.zeros(0, VM)  # as each was when it left a host; in no order
    watched: np.ndarray = np.zeros(0, np.int64)

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """Those of `vms`; -1 for a VM that has none."""
        known = np.append(self.vms["key"], NONE)
        rows = np.searchsorted(known[:-1], keys)
        return np.where(known[rows] == keys, rows, -1)


def habits_of(vms: np.ndarray) -> Habits:
    return Habits(*(vms[field] for field in Habits._fields))


def advanced(roster: Roster, reading: Reading, at: float, step_s: float, window_s: float) -> Roster:
    """After one more reading. Departures are kept for `window_s`."""
    vms, rows = _with_rows_for(roster, reading.key)
    hosts = np.where(np.isin(vms["host"], reading.watched), NONE, vms["host"])
    hosts[rows] = reading.host
    changed = np.flatnonzero(hosts != vms["host"])
    departed = roster.departed[roster.departed["seen"] > at - window_s]
    if changed.size:
        departed = np.concatenate([departed, vms[changed[vms["host"][changed] != NONE]]])[-_GONE_KEPT:]
        # On a host that was not watched until now, a VM may have been there all along.
        witnessed = np.isin(hosts[changed], roster.watched) & (at - roster.time <= step_s)
        vms["host"], vms["since"][changed] = hosts, np.where(witnessed, at - step_s, -math.inf)
    vms["seen"][rows], vms["size"][rows] = at, reading.size
    vms["kind"][rows] = np.where(reading.kind == NONE, vms["kind"][rows], reading.kind)

    measured = np.isfinite(reading.served).all(axis=1)
    rows = rows[measured]
    before = Habits(*(each[rows] for each in habits_of(vms)))
    after = habits.updated(before, reading.served[measured], reading.saturated[measured], step_s)
    for kept, new in zip(habits_of(vms), after, strict=True):
        kept[rows] = new
    return Roster(at, _without_the_long_gone(vms, at), departed, reading.watched)


def with_kinds(roster: Roster, kinds: np.ndarray) -> Roster:
    """`kinds` is an array of KIND, from requests, which say more of a VM than its exporter does."""
    rows, vms = roster.rows(kinds["key"]), roster.vms.copy()
    vms["kind"][rows[rows >= 0]] = kinds["kind"][rows >= 0]
    return roster._replace(vms=vms)


def _with_rows_for(roster: Roster, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A copy of its VMs, and the row of each key."""
    rows = roster.rows(keys)
    if (rows >= 0).all():
        return roster.vms.copy(), rows
    new = np.zeros(np.count_nonzero(rows < 0), VM)
    new["key"] = np.sort(keys[rows < 0])
    vms = np.insert(roster.vms, np.searchsorted(roster.vms["key"], new["key"]), new)
    return vms, np.searchsorted(vms["key"], keys)


def _without_the_long_gone(vms: np.ndarray, now: float) -> np.ndarray:
    gone = np.flatnonzero(vms["seen"] < now)
    stale = vms["seen"][gone] < now - _GONE_KEPT_S
    if len(gone) > _GONE_KEPT:
        stale[np.argsort(vms["seen"][gone], kind="stable")[:-_GONE_KEPT]] = True
    return np.delete(vms, gone[stale]) if stale.any() else vms
