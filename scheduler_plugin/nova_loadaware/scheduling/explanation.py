"""Why a VM went where it did, worked out from the record of its decision."""

import contextlib
import uuid
from collections.abc import Sequence
from typing import Any

import nova.conf
import numpy as np
from nova import objects
from nova.scheduler import weights
from nova.scheduler.host_manager import HostState

from nova_loadaware.arithmetic.loads import RESOURCES
from nova_loadaware.scheduling.decision import FIELD, POINTS, STOCK_WEIGHERS
from nova_loadaware.scheduling.survey import listing
from nova_loadaware.state.records import Record

CONF = nova.conf.CONF
OTHERS = "other weighers"
_OURS = {
    "headroom": "HeadroomWeigher",
    "soft_group": "soft group over load",
    **{resource: f"{resource.title()}LoadWeigher" for resource in RESOURCES},
}
_BY_RESOURCE = ("load", "level", "unseen", "demand", "load_risk")
_NEGLIGIBLE = 1e-6


def explain(record: Record, placed_on: str | None, computes: Sequence[str] = ()) -> dict[str, Any]:
    """Return plain JSON. `placed_on` is Nova's real choice, and `computes` are all the cloud's hosts."""
    facts, hosts = record.facts, record.facts["hosts"]
    ours = {_OURS[name]: values for name, values in _named(record, POINTS).items()}
    novas = _novas_points(record) if "earlier" in record.arrays else {}
    points = novas if facts["shadow"] else novas | ours
    totals = sum(points.values(), np.zeros(len(hosts)))
    order = np.argsort(-totals, kind="stable").tolist()

    absent = [host for host in computes if host not in hosts and host not in facts["refused"]]
    findings = _choice(record, points, order, placed_on) if novas else ["No weigher of the plugin's ran."]
    if facts["shadow"] and ours:
        with_load = hosts[int(np.argmax(sum(ours.values(), totals)))]
        findings.append(f"Shadow mode: load changed nothing. It would have chosen {with_load}.")
    return {
        "instance": record.instance,
        "time": facts["time"],
        "snapshot": facts["snapshot"],
        "shadow": facts["shadow"],
        "placed_on": placed_on,
        "best": hosts[order[0]] if novas else None,
        "candidates": [_candidate(record, row, novas | ours, totals[row]) for row in order],
        "refused": facts["refused"],
        "not_offered": absent,
        "findings": findings + _circumstances(facts, absent),
    }


def _named(record: Record, prefix: str) -> dict[str, np.ndarray]:
    return {
        name.removeprefix(prefix): each for name, each in record.arrays.items() if name.startswith(prefix)
    }


def _novas_points(record: Record) -> dict[str, np.ndarray]:
    """Run each of Nova's weighers through its handler, on the hosts as they were."""
    objects.register_all()
    facts, handler = record.facts, weights.HostWeightHandler()
    states, spec = _rebuild(record)
    # Only Nova's own classes are loaded, whatever the record names.
    listed = [name for name in facts["weight_classes"] if name.startswith("nova.scheduler.weights.")]
    points = {}
    with contextlib.ExitStack() as stack:
        for option, value in facts["multipliers"].items():
            CONF.set_override(option, value, "filter_scheduler")
            stack.callback(CONF.clear_override, option, "filter_scheduler")
        for weigher in sorted(handler.get_matching_classes(listed), key=lambda cls: cls.__name__):
            if weigher.__name__ in STOCK_WEIGHERS:
                given = {id(w.obj): w.weight for w in handler.get_weighed_objects([weigher()], states, spec)}
                points[weigher.__name__] = np.array([given[id(state)] for state in states])
    # Those for PCI devices, cells, images and metrics, and any third party's: only their sum is on record.
    rest = record.arrays["earlier"] - sum(points.values())
    if not points or np.abs(rest).max() > _NEGLIGIBLE:
        points[OTHERS] = rest
    return points


def _rebuild(record: Record) -> tuple[list[Any], Any]:
    states = [HostState(host, host, None) for host in record.facts["hosts"]]
    for field, values in _named(record, FIELD).items():
        for state, value in zip(states, _plain(values), strict=True):
            setattr(state, field, value)
    for metadata, rows in record.facts["aggregates"]:
        for row in rows:
            states[row].aggregates.append(objects.Aggregate(metadata=metadata))
    group = None
    if policy := record.facts["soft_policy"]:
        for state, count in zip(states, record.arrays["group_members"], strict=True):
            state.instances = {str(uuid.uuid4()): None for _ in range(int(count))}
        group = objects.InstanceGroup(
            policy=policy, members=[vm for state in states for vm in state.instances]
        )
    return states, objects.RequestSpec(instance_group=group)


def _plain(values: np.ndarray) -> Any:
    return np.where(np.isnan(values), None, values.astype(float)).tolist()  # type: ignore[call-overload]


def _candidate(record: Record, row: int, points: dict[str, np.ndarray], total: float) -> dict[str, Any]:
    arrays = record.arrays
    return {
        "host": record.facts["hosts"][row],
        "age_s": _plain(arrays["age"][row]),
        **{
            name: dict(zip(RESOURCES, _plain(arrays[name][row]), strict=True))
            for name in _BY_RESOURCE
            if name in arrays
        },
        **(
            {"allocation_risk": _plain(arrays["allocation_risk"][row])} if "allocation_risk" in arrays else {}
        ),
        "points": {name: float(values[row]) for name, values in points.items()},
        "total": float(total),
    }


def _choice(
    record: Record, points: dict[str, np.ndarray], order: list[int], placed_on: str | None
) -> list[str]:
    hosts, best = record.facts["hosts"], order[0]
    findings = [_lead(record, points, best, order[1])] if len(order) > 1 else []
    for row in np.flatnonzero(points.get("BuildFailureWeigher", [])).tolist():
        taken = -points["BuildFailureWeigher"][row]
        findings.append(f"BuildFailureWeigher took {taken:,.0f} from {hosts[row]} for its failed builds.")
    if placed_on is None:
        findings.append("No host of the VM was given, or Nova has it on none.")
    elif placed_on in record.facts.get("leaving", ()):
        findings.append(
            f"This was to move the VM off {placed_on}, where Nova has it: the move is under way, or failed."
        )
    elif placed_on not in hosts:
        findings.append(f"Nova has the VM on {placed_on}, which was no candidate here: it has moved since.")
    elif placed_on != hosts[best]:
        row, subset = hosts.index(placed_on), record.facts["host_subset_size"]
        if abs(sum(values[best] - values[row] for values in points.values())) < _NEGLIGIBLE:
            cause = "the two are tied"
        elif order.index(row) < subset:
            cause = f"it draws among the best {subset} (host_subset_size)"
        else:
            cause = "a claim or a build failed there, a later weigher overruled it, or the VM has moved since"
        findings.append(f"Nova has the VM on {placed_on}, not on {hosts[best]}: {cause}.")
    return findings


def _lead(record: Record, points: dict[str, np.ndarray], best: int, second: int) -> str:
    winner, loser = record.facts["hosts"][best], record.facts["hosts"][second]
    gaps = {name: values[best] - values[second] for name, values in points.items()}
    if (lead := sum(gaps.values())) < _NEGLIGIBLE:
        return f"{winner} tied with {loser}."
    if not round(lead, 2):
        return f"{winner} and {loser} were less than 0.01 points apart."
    decider = max(gaps, key=gaps.__getitem__)
    reason = ""
    if decider == _OURS["headroom"]:
        risks = np.column_stack([record.arrays["load_risk"], record.arrays["allocation_risk"]])
        most = (*RESOURCES, "allocation")[int(np.argmax(risks[second] - risks[best]))]
        reason = f", chiefly for {loser}'s {most} risk"
    return f"{winner} outscored {loser} by {lead:,.2f}. {decider} decided, with {gaps[decider]:,.2f}{reason}."


def _circumstances(facts: dict[str, Any], absent: Sequence[str]) -> list[str]:
    refused = "would have refused" if facts["shadow"] else "refused"
    findings = [f"LoadFilter {refused} {host}: {reason}." for host, reason in facts["refused"].items()]
    if absent:
        limit = facts["max_placement_results"]
        offered = len({*facts["hosts"], *facts["refused"]})
        by = f"max_placement_results ({limit})" if offered >= limit else "Placement or one of Nova's filters"
        findings.append(f"Not offered to the plugin: {listing(absent)}, removed by {by}.")
    if facts["gaps"]:
        findings.append(f"Some load was unknown: {facts['gaps']}.")
    if facts.get("ignore_load"):
        findings.append("The flavor switches load off, with loadaware:ignore_load.")
    return findings + [f"Setting ignored: {complaint}." for complaint in facts.get("complaints", [])]
