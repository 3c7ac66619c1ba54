"""Each VM's own load, from a libvirt exporter through Prometheus."""

import dataclasses
import math

import numpy as np

from nova_loadaware import guest_queries
from nova_loadaware.arithmetic.loads import share
from nova_loadaware.arithmetic.roster import NONE, Reading, key
from nova_loadaware.guest_queries import KIND_LABELS, UUID_LABEL, Exporter
from nova_loadaware.hints import HINTS, MOST
from nova_loadaware.monitor import Monitor
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import TelemetryError
from nova_loadaware.telemetry.snapshot import Snapshot

_SATURATED = 0.95  # a real host never shows quite all of its capacity
_MOST_CORES_PER_VCPU = 4  # with the hypervisor's own threads; more is a counter's fault
_RAM = HINTS.index("ram_mb")
_Series = tuple[dict[str, str], float]


class PrometheusGuests:
    """A reading is at most 19 queries of one step each, however large the cloud."""

    most_readings, oldest = 6, -math.inf

    def __init__(self, monitor: Monitor) -> None:
        """`monitor` says which hosts there are, and what they are made of."""
        self._monitor, settings = monitor, monitor.settings
        self._window_s, self._host_label = (
            max(settings.guest_interval, settings.rate_window),
            settings.host_label,
        )
        self._source = PrometheusSource(dataclasses.replace(settings, rate_window=self._window_s))

    def read(self, at: int) -> Reading:
        snapshot = self._monitor.snapshot
        rows = {
            labels[self._host_label]: snapshot.directory.rows[targets[0]]
            for labels, _ in self._ask(guest_queries.WATCHED, at)
            if len(targets := snapshot.directory.find(labels.get(self._host_label, "")).targets) == 1
        }
        if not rows:
            raise TelemetryError(
                snapshot.problem
                or f"has no libvirt exporter (libvirt_up) whose {self._host_label!r} names a measured host"
            )
        exporter, described = self._described(at, rows)
        host = np.array([rows[labels[self._host_label]] for labels, _ in described.values()], int)
        size = np.array([[vcpus, math.nan] for _, vcpus in described.values()]).reshape(-1, 2)
        size[:, 1] = self._each(guest_queries.sizes(exporter, self._window_s)[1], at, exporter, described)
        kind = np.full((len(host), 3), NONE)
        for column, label in enumerate(KIND_LABELS[exporter]):
            kind[:, column] = [key(labels.get(label)) for labels, _ in described.values()]
        keys = np.array(list(map(key, described)), np.int64)
        served = self._served(at, exporter, described, size)
        vms = Reading(keys, host, kind, size, served, served < 0, np.unique(list(rows.values())))
        return _beside_hosts(vms, self._used(at, snapshot), snapshot)

    def _ask(self, query: str, at: int) -> list[_Series]:
        return self._source.instant("a query of VMs' load", query, at)

    def _described(self, at: int, rows: dict[str, int]) -> tuple[Exporter, dict[str, _Series]]:
        """Each running VM's labels and vCPUs, by its UUID. One that is migrating counts on one host."""
        exporter: Exporter
        for exporter in ("kolla", "debian"):
            series = self._ask(guest_queries.sizes(exporter, self._window_s)[0], at)
            found = {
                labels[UUID_LABEL[exporter]]: (labels, vcpus)
                for labels, vcpus in series
                if UUID_LABEL[exporter] in labels and labels.get(self._host_label) in rows
            }
            if found:
                return exporter, found
        if series and not any("uuid" in labels for labels, _ in series):
            raise TelemetryError(
                "has a libvirt exporter that does not give VMs' UUIDs; "
                "Debian's needs --libvirt.export-nova-metadata"
            )
        return exporter, {}

    def _each(self, query: str, at: int, exporter: Exporter, vms: dict[str, _Series]) -> np.ndarray:
        """NaN for a VM that has no such series."""
        values = {labels.get(UUID_LABEL[exporter]): value for labels, value in self._ask(query, at)}
        return np.array([values.get(vm, math.nan) for vm in vms], float)

    def _served(self, at: int, exporter: Exporter, vms: dict[str, _Series], size: np.ndarray) -> np.ndarray:
        served = np.zeros((len(vms), len(HINTS)))
        for hint, directions in guest_queries.loads(exporter, self._window_s, "auto").items() if vms else ():
            each = np.array([self._each(query, at, exporter, vms) for query in directions])
            # A VM may have no disk or interface, but without CPU time it is too new to have a rate.
            each = each if hint == "cpu_cores" else np.where(np.isnan(each), 0, each)
            served[:, HINTS.index(hint)] = guest_queries.combined(hint).reduce(each)
        served[served[:, 0] > _MOST_CORES_PER_VCPU * size[:, 0]] = math.nan
        served[(served > [MOST.get(hint, math.inf) for hint in HINTS]).any(axis=1)] = math.nan
        return served

    def _used(self, at: int, snapshot: Snapshot) -> np.ndarray:
        """By each host over the same window, in the units of HINTS."""
        used, step = np.full_like(snapshot.capacity, math.nan), self._monitor.settings.guest_interval
        for each in self._source.fetch(at - step, at, step).samples:
            if (row := snapshot.directory.rows.get(each.host)) is not None:
                used[row] = (
                    share(each.cpu),
                    share(each.ram),
                    each.disk_mbyte_s,
                    each.net_mbit_s,
                    each.disk_iops,
                )
        used[:, :2] *= snapshot.made_of[:, :2]
        return used


def _beside_hosts(vms: Reading, used: np.ndarray, snapshot: Snapshot) -> Reading:
    """`vms` has hosts by their rows in the snapshot. The answer has their keys, and their own loads too."""
    capacity, served = snapshot.made_of, vms.served.copy()
    total = np.column_stack([np.bincount(vms.host, each, len(used)) for each in np.nan_to_num(served).T])
    # VMs count for no more than their host shows. Debian's exporter gives the memory that they are allowed,
    # traffic between neighbours loads no link, and one counter that jumps must not teach every new VM.
    served[:, _RAM:] *= np.fmin(used / np.fmax(total, 1e-9), 1)[vms.host, _RAM:]
    own = np.fmax(np.where(used > capacity, capacity, used) - total, 0)  # or one burst would count for a day
    own[vms.host[~np.isfinite(served).all(axis=1)]] = math.nan  # or that VM's load would pass for its host's
    keys, watched = np.array(list(map(key, snapshot.directory.nodenames)), np.int64), vms.watched
    more = [(0, len(watched)), (0, 0)]
    return Reading(
        np.concatenate([vms.key, keys[watched]]),
        keys[np.concatenate([vms.host, watched])],
        np.pad(vms.kind, more),
        np.pad(vms.size, more),
        np.concatenate([served, own[watched]]),
        np.pad((used >= _SATURATED * capacity)[vms.host], more),
        keys[watched],
    )
