"""Gathers what the headroom policy's arithmetic needs from a request and from the ledger."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from operator import attrgetter

import numpy as np

from nova_loadaware.arithmetic import risk
from nova_loadaware.arithmetic.forecast import Hosts, Newcomer, Vms, as_shares, forecast
from nova_loadaware.arithmetic.lessons import Turnover, followed
from nova_loadaware.arithmetic.tables import of_columns, take
from nova_loadaware.hints import APART
from nova_loadaware.options import Settings
from nova_loadaware.scheduling.pools import CPU, RAM, Pools
from nova_loadaware.scheduling.request import Request
from nova_loadaware.state.ledger import Arrivals

_NET = 3


class Headroom:
    """Made before the ledger is locked, so that other workers wait only for score()."""

    def __init__(
        self, request: Request, settings: Settings, reserved: Mapping[str, tuple[float, float]]
    ) -> None:
        self._settings, self._now = settings, request.survey.now
        providers = list(map(attrgetter("uuid"), request.hosts))
        kept = chain.from_iterable(map(reserved.get, providers, repeat((0, 0))))
        self._hosts = _hosts(request, np.asfortranarray(np.fromiter(kept, float).reshape(-1, 2)))
        self._pinned, pools = request.survey.needs.pinned, request.survey.pools
        self._ordinary_ram = pools.divided[:, RAM] if pools else np.zeros(len(providers), bool)
        self._vms = request.fields["num_instances"]
        self._rows = dict(zip(providers, range(len(providers)), strict=True))
        self._size, hints = np.split(np.array(request.vm, float), [2])
        self._new = Newcomer(self._size, hints, np.array(request.stated[2:], float))
        self.details: dict[str, np.ndarray] = {}  # for the record

    def score(self, arrivals: Sequence[Arrivals]) -> np.ndarray:
        hosts = self._hosts
        ahead = forecast(hosts, self._placed(arrivals), self._new, self._now, self._settings)
        if self._pinned:  # no other VM will use its CPUs, and it can use no more than those
            ahead.level[:, CPU] = hosts.latest[:, CPU]
            ahead.unseen[:, CPU] = ahead.demand[:, CPU] = ahead.demand_variance[:, CPU] = 0
        by_load = risk.load_risks(ahead, self._vms)
        by_allocation = risk.allocation_risks(hosts.allocated, hosts.allocatable, self._size)
        self.details = {
            "level": ahead.level,
            "unseen": ahead.unseen,
            "demand": ahead.demand,
            "load_risk": by_load,
            "allocation_risk": by_allocation,
        }
        return risk.scores(by_load.sum(axis=1) + by_allocation)

    def _placed(self, arrivals: Sequence[Arrivals]) -> Vms:
        """The VMs that are on a candidate."""
        rows = [
            np.fromiter(map(self._rows.get, each.providers, repeat(-1)), int)[each.provider]
            for each in arrivals
        ]
        host, values = np.concatenate(rows), np.concatenate([each.values for each in arrivals])
        values, host = take(values, np.flatnonzero(host >= 0)), host[host >= 0]
        size, hints = values[:, 1:3], values[:, 3:]
        apart = hints[:, :2] == APART
        hints[:, :2][apart] = np.nan
        # Placement does not say which VMs have huge pages, but one that ordinary memory cannot hold does.
        apart[:, RAM] |= size[:, RAM] > self._hosts.capacity[host, RAM]
        apart[:, RAM] &= self._ordinary_ram[host]
        return Vms(host, values[:, 0], size, apart, hints)


def _hosts(request: Request, reserved: np.ndarray) -> Hosts:
    """Nova counts what a host reserves in both its total and its use. Here it is in neither."""
    survey, field = request.survey, request.fields
    snapshot, rows, pools = survey.snapshot, survey.rows, survey.pools
    vcpus, ram = field["vcpus_total"], field["total_usable_ram_mb"]
    usable = of_columns(vcpus, ram) - reserved
    allocated = of_columns(field["vcpus_used"], ram - field["free_ram_mb"]) - reserved
    allocatable = usable * of_columns(field["cpu_allocation_ratio"], field["ram_allocation_ratio"])
    mean, peak, capacity = (take(each, rows) for each in (snapshot.mean, snapshot.peak, snapshot.capacity))
    capacity[:, CPU] = np.where(np.isnan(capacity[:, CPU]), vcpus, capacity[:, CPU])
    capacity[:, RAM] = usable[:, RAM]
    alike = _like_the_others(capacity)
    if pools and snapshot.insides:
        mean, peak = pools.narrowed(mean), pools.narrowed(peak)
        paged = pools.divided[:, RAM]
        # Where most memory is huge pages, their coming and going drowns ordinary memory's own swings.
        drowned = paged & (pools.size[:, RAM] < ram / 2)
        mean[drowned, RAM] = peak[drowned, RAM] = np.nan
        capacity[paged, RAM] = np.minimum(capacity[paged, RAM], pools.size[paged, RAM])
        if survey.needs.pinned:
            allocated[:, CPU], allocatable[:, CPU] = pools.pinned, pools.dedicated
        else:
            allocated[:, CPU] -= pools.pinned
        speed = np.asarray(snapshot.insides.hardware.link_mbit_s)[rows]
        capacity[:, _NET] = np.where(np.isnan(capacity[:, _NET]), speed, capacity[:, _NET])
    capacity = np.where(np.isnan(capacity), alike, capacity)
    if turnover := request.lessons and request.lessons.turnover(snapshot.directory):
        mean, peak = _followed(mean, peak, turnover, rows, capacity, pools)
    return Hosts(survey.shares, survey.times, mean, peak, capacity, allocated, allocatable)


def _followed(
    mean: np.ndarray,
    peak: np.ndarray,
    turnover: Turnover,
    rows: np.ndarray,
    capacity: np.ndarray,
    pools: Pools | None,
) -> tuple[np.ndarray, np.ndarray]:
    whole = np.where(capacity > 0, capacity, np.nan)
    shares = np.fmax([as_shares(take(each, rows), whole) for each in turnover], 0)
    if pools:  # no exporter says which pool a VM's load was in
        shares[:, :, :2] *= ~pools.divided[:, :2]
    return followed(mean, peak, Turnover(*shares))


def _like_the_others(declared: np.ndarray) -> np.ndarray:
    """What a host is taken to have where nothing is known: the average of those for which it is declared."""
    count = (declared > 0).sum(axis=0)
    return np.fmax(declared, 0).sum(axis=0) / np.where(count, count, np.nan)
