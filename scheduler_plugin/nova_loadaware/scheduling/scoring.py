"""Works out the points of all the plugin's weighers together, so that they see one snapshot."""

import time
from collections.abc import Sequence
from typing import Any

import nova.conf
import numpy as np

from nova_loadaware.arithmetic.loads import RESOURCES, minmax_scores
from nova_loadaware.scheduling import decision
from nova_loadaware.scheduling.headroom import Headroom
from nova_loadaware.scheduling.request import SOFT_POLICIES, Request
from nova_loadaware.scheduling.runtime import Runtime
from nova_loadaware.state.records import Outcome

CONF = nova.conf.CONF
HEADROOM, SOFT_GROUP = "headroom", "soft_group"
Points = dict[str, np.ndarray]  # by weigher; a value for each candidate

# One member of a server group more or less outweighs all load until hosts differ by this many members. With
# the default multipliers that stays far below the 1,000,000 of a failed build or a move between cells.
_TIMES_LOAD = 25


def points_for(runtime: Runtime, candidates: Sequence[Any], spec: Any) -> Points:
    """A weigher that is left out of the answer gives no points."""
    began = time.perf_counter()
    survey = runtime.survey([candidate.obj for candidate in candidates], spec)
    guests = runtime.guests if HEADROOM in runtime.weighers else None
    request = Request(spec, candidates, survey, runtime.settings, guests.lessons if guests else None)
    # Nova weighs a multi-create's last instance twice, the second time for alternates.
    deciding = runtime.log.first(spec, f"weighed {request.instance}")
    counts = survey.any_measured and not request.metadata.ignore_load

    points = _minmax(runtime, request) if counts else {}
    if counts and request.soft_policy:
        points[SOFT_GROUP] = _soft_group(runtime, request)
    details, problems = {}, []
    if HEADROOM in runtime.weighers:
        headroom = Headroom(request, runtime.settings, runtime.ledger.reserved)
        multipliers = _multipliers(runtime, request, HEADROOM)

        def take_turn() -> str | None:
            with runtime.ledger.turn(survey.now, request.instance if deciding else None) as turn:
                if counts:
                    points[HEADROOM] = multipliers * headroom.score(turn.arrivals)
                if deciding:  # even when load does not count, as this VM's will
                    likely = request.hosts[_best(request, {} if request.shadow else points)]
                    turn.pick(request.instance, likely.uuid, request.booking)
                    if guests:
                        turn.note_kind(request.instance, request.kind)
            return turn.placement_problem

        problems = [runtime.ledger.persistently(take_turn), runtime.reconciler and runtime.reconciler.problem]
        details = headroom.details
        if guests and survey.any_measured:
            problem = guests.problem and f"{runtime.monitor.source.name} {guests.problem}"
            runtime.log.lasting("VMs' own load is not known, so no hint is learned from it", problem)
        if trouble := runtime.ledger.take_problem():
            runtime.log.despite(spec, "ledger", f"other workers' latest VMs may not have: {trouble}")

    runtime.log.gaps(spec, survey, [problem for problem in problems if problem])
    runtime.log.complaints(spec, request.metadata.complaints)
    if deciding:
        outcome = _outcome(request, points)
        _report(runtime, request, points, details, outcome)
        if runtime.metrics:
            runtime.metrics.decided(outcome.outcome, outcome.differs, time.perf_counter() - began)
    return {} if request.shadow else points


def _multipliers(runtime: Runtime, request: Request, weigher: str) -> np.ndarray:
    option = f"{weigher}_weight_multiplier"
    return request.metadata.by_host(option, getattr(runtime.settings, option)) * request.may_win


def _minmax(runtime: Runtime, request: Request) -> Points:
    return {
        resource: _multipliers(runtime, request, resource)
        * minmax_scores(loads, runtime.settings.min_load_range)
        for resource, loads in zip(RESOURCES, request.survey.shares.T, strict=True)
        if resource in runtime.weighers
    }


def _soft_group(runtime: Runtime, request: Request) -> np.ndarray:
    """Nova's own verdict again, with more weight. Raising its multiplier would also change the fallback."""
    policy = request.soft_policy or ""
    option = f"{policy.replace('-', '_')}_weight_multiplier"
    stock = request.metadata.nova_by_host(option, CONF.filter_scheduler[option])
    verdict = _stretched(stock * _stretched(SOFT_POLICIES[policy] * request.group_members))
    most = sum(_multipliers(runtime, request, name).max() for name in runtime.weighers)
    return _TIMES_LOAD * most * verdict * request.may_win


def _stretched(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1.0)


def _best(request: Request, points: Points) -> int:
    return int(np.argmax(sum(points.values(), request.earlier)))


def _outcome(request: Request, points: Points) -> Outcome:
    if request.metadata.ignore_load:
        kind = "opted_out"
    else:
        kind = "degraded" if not request.survey.any_measured else "shadow" if request.shadow else "by_load"
    by_load, novas = (request.survey.names[_best(request, each)] for each in (points, {}))
    return Outcome(request.survey.now, request.instance, kind, *by_load, *novas)


def _report(runtime: Runtime, request: Request, points: Points, details: Points, outcome: Outcome) -> None:
    log, spec, hosts = runtime.log, request.spec, request.hosts
    log.weighed(spec, request.survey, sum(points.values(), request.earlier))
    log.narrow_choice(len(hosts), request.survey)
    if request.shadow and points:
        log.shadowed(spec, outcome.by_load, outcome.novas)
    if runtime.records:
        with log.despite_failure(spec, "its decision was not recorded"):
            runtime.records.add(decision.of_weighing(request, points, details, log.refusals(spec)), outcome)
