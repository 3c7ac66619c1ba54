"""What a policy's placements led to. Load is a step function, integrated exactly: there is no grid."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from weighbridge.campaign.results import RESOURCES
from weighbridge.replay.demand import MEASURES, NOWHERE, Demand, capacities
from weighbridge.replay.results import BUSY, OVERLOADED, Figures, HeatMap, ResourceFigures
from weighbridge.scenario import Scenario

if TYPE_CHECKING:  # the engine imports Nova, which is slow
    from weighbridge.replay.engine import Decision

HEAT_COLUMNS = 288
HEAT_ROWS = 100
_LEVELS = np.array([*"0123456789", OVERLOADED])
_DISK, _IOPS = MEASURES.index("disk_mbyte_s"), MEASURES.index("disk_iops")


def measure(
    scenario: Scenario, decisions: Sequence["Decision"], threshold: float = 1.0
) -> tuple[Figures, HeatMap]:
    """`decisions` are in the order of the scenario's requests."""
    names, duration = scenario.hosts["host"].tolist(), scenario.duration_s
    rows: dict[str | None, int] = {None: NOWHERE} | {name: row for row, name in enumerate(names)}
    host_of = np.array([rows[decision.host] for decision in decisions])
    demand = Demand(scenario)
    fleet = _Fleet(_edges([demand.instants, demand.arrival, demand.departure], duration), threshold)
    for row, capacity in enumerate(capacities(scenario)):
        fleet.add(*_host_load(demand, np.flatnonzero(host_of == row), duration), capacity)

    resources = dict(zip(RESOURCES, fleet.by_resource(), strict=True))
    figures = Figures(
        overloaded_host_time_pct=_percent(sum(fleet.overloaded_s), len(names) * duration),
        refused=int((host_of == NOWHERE).sum()),
        overloaded_hosts=int(np.count_nonzero(fleet.overloaded_s)),
        vm_time_on_overloaded_host_pct=_percent(fleet.troubled_vm_s, fleet.vm_s),
        unserved_cpu_pct=resources["cpu"].unserved_pct,
        cpu_imbalance_pct=resources["cpu"].imbalance_pct,
        decision_ms=1000 * sum(decision.cpu_s for decision in decisions) / len(decisions),
        resources=resources,
    )
    return figures, _heat_map(names, np.array(fleet.heat))


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def _edges(times: Sequence[np.ndarray], duration: float) -> np.ndarray:
    return np.unique(np.minimum(np.concatenate([[0, duration], *times]), duration))


def _host_load(demand: Demand, vms: np.ndarray, duration: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the edges of the spans in which nothing changes, load[span, measure] and guests[span]."""
    edges = _edges([demand.changes(vm) for vm in vms], duration)
    starts = edges[:-1]
    load, guests = np.zeros((len(starts), len(MEASURES))), np.zeros(len(starts))
    for vm in vms:
        life = slice(*np.searchsorted(starts, [demand.arrival[vm], demand.departure[vm]]))
        load[life] += demand.at(vm, starts[life])
        guests[life] += 1
    return edges, load, guests


def _by_resource(by_measure: np.ndarray) -> np.ndarray:
    """Disk is the worse of bytes and operations."""
    merged = by_measure[..., : len(RESOURCES)].copy()
    merged[..., _DISK] = np.maximum(by_measure[..., _DISK], by_measure[..., _IOPS])
    return merged


class _Fleet:
    """Sums over hosts, taken one host at a time so that memory does not grow with hosts x time."""

    def __init__(self, edges: np.ndarray, threshold: float) -> None:
        self._edges, self._threshold = edges, threshold
        self._slices = np.linspace(0, edges[-1], HEAT_COLUMNS + 1)
        self.overloaded_s: list[float] = []
        self.heat: list[np.ndarray] = []
        self.vm_s = self.troubled_vm_s = 0.0
        self._overloaded_s_by_resource = np.zeros(len(RESOURCES))
        self._demanded, self._unserved = np.zeros((2, len(MEASURES)))
        # At each edge, the change in the hosts' summed shares, summed squares, and number that are busy.
        self._steps = np.zeros((3, len(edges) - 1, len(RESOURCES)))

    def add(self, edges: np.ndarray, load: np.ndarray, guests: np.ndarray, capacity: np.ndarray) -> None:
        seconds = np.diff(edges)
        over = _by_resource(load > self._threshold * capacity)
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

        level = np.where(overloaded, 10, np.minimum(10 * share.max(axis=1) / self._threshold, 9)).astype(int)
        first = np.searchsorted(edges, self._slices[:-1], side="right") - 1
        last = np.searchsorted(edges, self._slices[1:], side="left") - 1
        self.heat.append(np.maximum(np.maximum.reduceat(level, first), level[last]))

    def by_resource(self) -> list[ResourceFigures]:
        hosts, duration = len(self.heat), self._edges[-1]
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
