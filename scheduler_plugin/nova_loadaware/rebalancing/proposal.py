"""Joins Nova's view of a cloud to its telemetry, and puts both to the planner. Changes nothing."""

import dataclasses
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from nova_loadaware.arithmetic.forecast import UNMEASURED_LEVEL
from nova_loadaware.arithmetic.roster import key
from nova_loadaware.arithmetic.tables import take
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.rebalancing import planner
from nova_loadaware.rebalancing.view import Cloud, Host, View
from nova_loadaware.scheduling.survey import Survey
from nova_loadaware.state.journal import Entry

_CPU = 0


@dataclasses.dataclass
class Proposal:
    moves: list[Entry] = dataclasses.field(default_factory=list)
    held: str | None = None  # why no move was looked for
    problem: str | None = None  # likewise, where somebody has to act
    budget: float = 0  # moves left
    left_out: dict[str, str] = dataclasses.field(default_factory=dict)  # hosts, and why


def propose(cloud: Cloud, view: View, monitor: Monitor, guests: Guests, now: float) -> Proposal:
    settings, roster, survey = monitor.settings, guests.roster, Survey(monitor, view.hosts)
    if not survey.any_measured:
        return Proposal(problem=survey.gaps() or "Nova has no compute host")
    if not settings.guest_interval:
        return Proposal(problem="guest_interval is 0, so no VM's own load is read")
    if guests.problem or abs(survey.now - roster.time) > settings.guest_interval + settings.max_sample_age:
        return Proposal(problem=f"{monitor.source.name} {guests.problem or 'has no fresh load of VMs'}")

    keys = np.array([*map(key, survey.snapshot.hosts), 0])[survey.rows]
    left_out = _left_out(view.hosts, np.isnan(survey.shares[:, _CPU]), ~np.isin(keys, roster.watched))
    rows = {each.host: row for row, each in enumerate(view.hosts)}
    running = [vm for vm in view.vms if vm.host in rows]
    past = [
        planner.Migration(
            key(each.instance),
            rows.get(each.source or "", planner.NO_HOST),
            rows.get(each.target or "", planner.NO_HOST),
            each.began,
            each.ended,
            bool(each.failure),
            each.is_live,
        )
        for each in view.migrations
    ]
    budget = planner.budget_at(now, past, len(running), settings)
    found = Proposal(held=_held(past, budget.left, now, monitor), budget=budget.left, left_out=left_out)
    if found.held:
        return found

    capacity = take(survey.snapshot.made_of, survey.rows)
    capacity[:, :2] = np.where(
        np.isnan(capacity[:, :2]), [(h.vcpus, h.ram_mb) for h in view.hosts], capacity[:, :2]
    )
    is_fit = _is_fit_to_take(survey.shares, capacity)
    realms = {realm: number for number, realm in enumerate({each.realm for each in view.hosts})}
    hosts = planner.Hosts(
        keys,
        np.where(capacity > 0, capacity, np.inf),
        np.array([realms[each.realm] for each in view.hosts]),
        np.array([each.host not in left_out for each in view.hosts]),
    )
    vms = planner.Vms(
        np.array([key(vm.uuid) for vm in running], np.int64),
        np.array([rows[vm.host] for vm in running], int),
        np.array([(vm.vcpus, vm.ram_mb) for vm in running], float).reshape(-1, 2),
        np.array([vm.is_free for vm in running], bool),
    )

    def first_allowed(vm: int, targets: np.ndarray) -> int | None:
        fit = [view.hosts[row] for row in targets[is_fit[targets]].tolist()]
        allowed = cloud.first_allowed(running[vm], view.hosts[vms.host[vm]], fit) if fit else None
        return rows[allowed.host] if allowed else None

    for move in planner.plan(hosts, vms, roster, past, first_allowed, budget, now, settings):
        vm, reasons = running[move.vm], (move.resource, move.level, move.swing, move.gain, move.copy_s)
        found.moves.append(Entry(now, vm.uuid, vm.name, vm.host, view.hosts[move.target].host, *reasons))
    return found


def _left_out(hosts: Sequence[Host], is_stale: np.ndarray, is_unwatched: np.ndarray) -> dict[str, str]:
    causes = {
        each.host: each.excused
        or ("its load is not known" if stale else "its VMs' load is not known" * unwatched)
        for each, stale, unwatched in zip(hosts, is_stale.tolist(), is_unwatched.tolist(), strict=True)
    }
    return {host: cause for host, cause in causes.items() if cause}


def _is_fit_to_take(shares: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    """The planner cannot see a disk or link of unknown capacity, so a host where that is busy takes no VM."""
    is_unseen = np.isnan(capacity[:, : shares.shape[1]])
    is_unseen[:, 2] &= np.isnan(capacity[:, 4])
    is_missing = np.isnan(shares) & ~np.isnan(shares).all(axis=0)
    return ~(is_missing | (is_unseen & (shares > UNMEASURED_LEVEL))).any(axis=1)


def _held(past: Sequence[planner.Migration], budget: float, now: float, monitor: Monitor) -> str | None:
    settings = monitor.settings
    if (until := planner.paused_until(past, settings)) > now:
        when = datetime.fromtimestamp(until, UTC)
        return f"the last live migration failed, so none is tried before {when:%F %T} UTC"
    if (under_way := sum(each.ended > now for each in past)) >= settings.moves_at_once:
        return f"{under_way} migrations are under way, and moves_at_once is {settings.moves_at_once}"
    if budget < 1:
        return f"the budget is spent (moves_per_100_vm_days is {settings.moves_per_100_vm_days:g})"
    return None
