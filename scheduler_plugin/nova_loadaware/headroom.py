"""Gathers what the headroom policy's arithmetic needs from a request and from the ledger."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from nova_loadaware import risk
from nova_loadaware.forecast import Hosts, Vms, forecast
from nova_loadaware.ledger import Arrivals
from nova_loadaware.options import Settings
from nova_loadaware.request import Request


class Headroom:
    """Made before the ledger is locked, so that other workers wait only for score()."""

    def __init__(self, request: Request, settings: Settings) -> None:
        self._settings, self._now = settings, request.survey.now
        self._hosts = _hosts(request)
        self._vms = request.fields["num_instances"]
        self._rows = dict(zip(map(attrgetter("uuid"), request.hosts), range(len(request.hosts)), strict=True))
        self._size, self._hints = np.split(np.array(request.vm, float), [2])
        self.details: dict[str, np.ndarray] = {}  # for the record

    def score(self, arrivals: Sequence[Arrivals]) -> np.ndarray:
        hosts = self._hosts
        ahead = forecast(hosts, self._placed(arrivals), self._size, self._hints, self._now, self._settings)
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
            np.array([self._rows.get(p, -1) for p in each.providers], int)[each.provider] for each in arrivals
        ]
        host, values = np.concatenate(rows), np.concatenate([each.values for each in arrivals])
        values = values[host >= 0]
        return Vms(host[host >= 0], values[:, 0], values[:, 1:3], values[:, 3:])


def _hosts(request: Request) -> Hosts:
    survey, field = request.survey, request.fields
    snapshot, rows = survey.snapshot, survey.rows
    vcpus, ram = field["vcpus_total"], field["total_usable_ram_mb"]
    capacity = snapshot.capacity[rows]
    capacity[:, 0] = np.where(np.isnan(capacity[:, 0]), vcpus, capacity[:, 0])
    capacity[:, 1] = ram
    return Hosts(
        latest=survey.shares,
        measured_at=survey.times,
        mean=snapshot.mean[rows],
        peak=snapshot.peak[rows],
        capacity=capacity,
        allocated=np.column_stack([field["vcpus_used"], ram - field["free_ram_mb"]]),
        allocatable=np.column_stack(
            [vcpus * field["cpu_allocation_ratio"], ram * field["ram_allocation_ratio"]]
        ),
    )
