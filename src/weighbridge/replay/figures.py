"""What a policy's placements led to. Load is a step function, integrated exactly: there is no grid."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from weighbridge.campaign.results import RESOURCES
from weighbridge.replay.demand import MEASURES, NET, NOWHERE, Demand, Move, capacities
from weighbridge.replay.results import BUSY, OVERLOADED, Agreement, Figures, HeatMap, ResourceFigures
from weighbridge.scenario import Scenario
from weighbridge.workloads.definition import Resource

if TYPE_CHECKING:  # the engine imports Nova, which is slow
    from weighbridge.replay.engine import Decision

Stay = tuple[int, float, float]  # a VM on one host, from and until
Span = tuple[float, float]
HEAT_COLUMNS = 288
HEAT_ROWS = 100
_LEVELS = np.array([*"0123456789", OVERLOADED])
_DISK, _IOPS = MEASURES.index("disk_mbyte_s"), MEASURES.index("disk_iops")


def measure(
    scenario: Scenario,
    decisions: Sequence["Decision"],
    threshold: float = 1.0,
    *,
    demand: Demand | None = None,
    moves: Sequence[Move] = (),
    since: float = 0,
    ram_threshold: float | None = None,
) -> tuple[Figures, HeatMap]:
    """`decisions` are in the order of the scenario's requests. What happens before `since` does not count."""
    names, span = scenario.hosts["host"].tolist(), (since, scenario.duration_s)
    host_of, demand = _rows(scenario, decisions), demand or Demand(scenario)
    limits = np.array([ram_threshold or threshold if each == "ram_mb" else threshold for each in MEASURES])
    moving = np.ravel([(move.start_s, move.end_s) for move in moves])
    fleet = _Fleet(_edges([demand.instants, demand.arrival, demand.departure, moving], span), limits)
    stays = _stays(demand, host_of, moves)
    for row, capacity in enumerate(capacities(scenario)):
        own = [move for move in moves if row in (move.source, move.target)]
        fleet.add(*_host_load(demand, stays[row], span, own), capacity)

    resources = dict(zip(RESOURCES, fleet.by_resource(), strict=True))
    figures = Figures(
        overloaded_host_time_pct=_percent(sum(fleet.overloaded_s), len(names) * (span[1] - since)),
        refused=int(((host_of == NOWHERE) & (demand.departure > since)).sum()),
        overloaded_hosts=int(np.count_nonzero(fleet.overloaded_s)),
        vm_time_on_overloaded_host_pct=_percent(fleet.troubled_vm_s, fleet.vm_s),
        unserved_cpu_pct=resources["cpu"].unserved_pct,
        cpu_imbalance_pct=resources["cpu"].imbalance_pct,
        decision_ms=1000 * sum(decision.cpu_s for decision in decisions) / len(decisions),
        moves_per_100_vm_days=_percent(sum(move.start_s >= since for move in moves), fleet.vm_s / 86400),
        resources=resources,
    )
    return figures, _heat_map(names, np.array(fleet.heat))


def agreement(
    scenario: Scenario, decisions: Sequence["Decision"], demand: Demand
) -> dict[Resource, Agreement]:
    """Of the load that these placements give with what the hosts showed, for each resource that they did."""
    if scenario.measured is None:
        return {}
    host_of, step, count = _rows(scenario, decisions), scenario.about.sampling_interval_s, len(RESOURCES)
    measured = scenario.measured[scenario.measured["time_s"] + step <= scenario.duration_s]
    rows_of, times, shown = (
        measured.groupby("host").indices,
        measured["time_s"].to_numpy(),
        measured[list(MEASURES[:count])].to_numpy(float),
    )
    simulated = np.zeros_like(shown)
    shown, stays = shown.copy(), _stays(demand, host_of)
    for row, (name, capacity) in enumerate(zip(scenario.hosts["host"], capacities(scenario), strict=True)):
        edges, load, _ = _host_load(demand, stays[row], (0, scenario.duration_s))
        served = np.minimum(load / capacity, 1)[:, :count] * np.diff(edges)[:, None]
        own = rows_of.get(name, [])
        shown[own] /= capacity[:count]
        for column, sums in enumerate(np.pad(served.cumsum(axis=0), [(1, 0), (0, 0)]).T):
            ends = np.interp([times[own], times[own] + step], edges, sums)
            simulated[own, column] = (ends[1] - ends[0]) / step
    found = {}
    for resource, ours, theirs in zip(RESOURCES, 100 * simulated.T, 100 * shown.T, strict=True):
        if len(errors := (ours - theirs)[~np.isnan(theirs)]):
            found[resource] = Agreement(
                samples=len(errors),
                measured_pct=np.nanmean(theirs),
                bias=errors.mean(),
                mean_error=np.abs(errors).mean(),
                error_95=np.quantile(np.abs(errors), 0.95),
            )
    return found


def _rows(scenario: Scenario, decisions: Sequence["Decision"]) -> np.ndarray:
    rows: dict[str | None, int] = {name: row for row, name in enumerate(scenario.hosts["host"])}
    return np.array([rows.get(decision.host, NOWHERE) for decision in decisions])


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def _edges(times: Sequence[np.ndarray], span: Span) -> np.ndarray:
    return np.unique(np.clip(np.concatenate([span, *times]), *span))


def _stays(demand: Demand, host_of: np.ndarray, moves: Sequence[Move] = ()) -> dict[int, list[Stay]]:
    """By host."""
    stays = defaultdict(list)
    host_of, since = host_of.copy(), demand.arrival.copy()
    for move in moves:
        stays[move.source].append((move.vm, since[move.vm], min(move.end_s, demand.departure[move.vm])))
        host_of[move.vm], since[move.vm] = move.target, min(move.end_s, demand.departure[move.vm])
    for vm, row in enumerate(host_of.tolist()):
        stays[row].append((vm, since[vm], demand.departure[vm]))
    return stays


def _host_load(
    demand: Demand, stays: Sequence[Stay], span: Span, moves: Sequence[Move] = ()
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the edges of the spans in which nothing changes, load[span, measure] and guests[span]."""
    copies = [(move.start_s, min(move.end_s, demand.departure[move.vm])) for move in moves]
    edges = _edges([*(demand.changes(*stay) for stay in stays), np.ravel(copies)], span)
    starts = edges[:-1]
    load, guests = np.zeros((len(starts), len(MEASURES))), np.zeros(len(starts))
    for vm, *times in stays:
        life = slice(*np.searchsorted(starts, times))
        load[life] += demand.at(vm, starts[life])
        guests[life] += 1
    for move, copy in zip(moves, copies, strict=True):
        load[slice(*np.searchsorted(starts, copy)), NET] += move.mbit_s
    return edges, load, guests


def _by_resource(by_measure: np.ndarray) -> np.ndarray:
    """Disk is the worse of bytes and operations."""
    merged = by_measure[..., : len(RESOURCES)].copy()
    merged[..., _DISK] = np.maximum(by_measure[..., _DISK], by_measure[..., _IOPS])
    return merged


class _Fleet:
    """Sums over hosts, taken one host at a time so that memory does not grow with hosts x time."""

    def __init__(self, edges: np.ndarray, limits: np.ndarray) -> None:
        self._edges, self._limits = edges, limits
        self._slices = np.linspace(edges[0], edges[-1], HEAT_COLUMNS + 1)
        self.overloaded_s: list[float] = []
        self.heat: list[np.ndarray] = []
        self.vm_s = self.troubled_vm_s = 0.0
        self._overloaded_s_by_resource = np.zeros(len(RESOURCES))
        self._demanded, self._unserved = np.zeros((2, len(MEASURES)))
        # At each edge, the change in the hosts' summed shares, summed squares, and number that are busy.
        self._steps = np.zeros((3, len(edges) - 1, len(RESOURCES)))

    def add(self, edges: np.ndarray, load: np.ndarray, guests: np.ndarray, capacity: np.ndarray) -> None:
        seconds = np.diff(edges)
        over = _by_resource(load > self._limits * capacity)
        overloaded = over.any(axis=1)
        self.overloaded_s.append(seconds[overloaded].sum())
        self._overloaded_s_by_resource += seconds @ over
        self.vm_s += seconds @ guests
        self.troubled_vm_s += seconds @ (guests * overloaded)
        self._demanded += seconds @ load
        self._unserved += seconds @ np.maximum(load - capacity, 0)

        share = _by_resource(load / capacity)
        terms = np.array([share, share**2, _by_resource(load > BUSY * capacity)])
        self._steps[:, np.searchsorted(self._edges, edges[:-1])] += np.diff(terms, axis=1, prepend=0)

        tenths = (10 * share / self._limits[: len(RESOURCES)]).max(axis=1)
        level = np.where(overloaded, 10, np.minimum(tenths, 9)).astype(int)
        first = np.searchsorted(edges, self._slices[:-1], side="right") - 1
        last = np.searchsorted(edges, self._slices[1:], side="left") - 1
        self.heat.append(np.maximum(np.maximum.reduceat(level, first), level[last]))

    def by_resource(self) -> list[ResourceFigures]:
        hosts, duration = len(self.heat), np.ptp(self._edges)
        weights = np.diff(self._edges) / duration
        shares, squares, busy = self._steps.cumsum(axis=1)
        deviation = np.sqrt(np.maximum(squares / hosts - (shares / hosts) ** 2, 0))
        unserved = _by_resource(np.array(list(map(_percent, self._unserved, self._demanded))))
        return [
            ResourceFigures(
                overloaded_host_time_pct=_percent(self._overloaded_s_by_resource[i], hosts * duration),
                unserved_pct=unserved[i],
                imbalance_pct=100 * weights @ deviation[:, i],
                hosts_above_80_mean=weights @ busy[:, i],
                hosts_above_80_peak=busy[:, i].max(),
            )
            for i in range(len(RESOURCES))
        ]


def _heat_map(names: list[str], levels: np.ndarray) -> HeatMap:
    shown = list(range(len(names)))
    if len(names) > HEAT_ROWS:  # merging rows would let one hot host colour its neighbours
        hottest_first = np.lexsort((-levels.sum(axis=1), -(levels == 10).sum(axis=1)))
        shown = hottest_first[np.linspace(0, len(names) - 1, HEAT_ROWS).round().astype(int)].tolist()
    return HeatMap(hosts=[names[row] for row in shown], rows=["".join(_LEVELS[levels[row]]) for row in shown])
