"""What the scheduler's workers count. A request leaves a note, and a background thread writes the file."""

import collections
import contextlib
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.scheduling.survey import Survey
from nova_loadaware.state.metrics_file import Family, MetricsFile, Series
from nova_loadaware.state.records import OUTCOMES

_BUCKETS_S = ("0.001", "0.005", "0.025", "0.1", "0.5", "2.5", "+Inf")
_MOST_NOTES, _NODES_KEPT_S = 50_000, 120
_DECISIONS, _DIFFERING = "loadaware_decisions_total", "loadaware_differing_decisions_total"
_DURATION, _HEARTBEAT = "loadaware_decision_duration_seconds", "loadaware_heartbeat_timestamp_seconds"
FAULTS, REFUSALS = "loadaware_faults_total", "loadaware_filter_refusals_total"
FAMILIES = {
    _DECISIONS: Family(
        "counter", "Requests that were weighed.", tuple(f'{{outcome="{each}"}}' for each in OUTCOMES)
    ),
    _DIFFERING: Family(
        "counter",
        "Those for which load preferred another host than Nova's own weighers did.",
        ('{outcome="by_load"}', '{outcome="shadow"}'),
    ),
    _DURATION: Family(
        "histogram",
        "Time in the plugin's weighers, for each of those requests.",
        (*(f'_bucket{{le="{each}"}}' for each in _BUCKETS_S), "_sum", "_count"),
    ),
    REFUSALS: Family("counter", "Requests for which LoadFilter refused a host, outside shadow mode.", ("",)),
    FAULTS: Family("counter", "Requests in which the plugin itself failed, and so stood aside.", ("",)),
    "loadaware_hosts": Family("gauge", "Enabled compute hosts that have room for a VM."),
    "loadaware_hosts_without_telemetry": Family("gauge", "Those whose CPU load is not known, or is stale."),
    "loadaware_last_sample_timestamp_seconds": Family("gauge", "When the newest load in use was measured."),
    "loadaware_vm_telemetry_up": Family("gauge", "1 if the last reading of VMs' own load succeeded."),
    _HEARTBEAT: Family("gauge", "When a worker last wrote these gauges."),
}


class _Host(NamedTuple):
    host: str
    nodename: str
    host_ip: object


class Metrics:
    def __init__(self, folder: Path, monitor: Monitor, nodes: Callable[[], Sequence[str]] | None) -> None:
        """`nodes` gives the names of the hypervisors that could take a VM."""
        self.file = MetricsFile(folder / "loadaware_scheduler.prom", FAMILIES)
        self._monitor, self._list_nodes = monitor, nodes
        self._notes: collections.deque[Series] = collections.deque(maxlen=_MOST_NOTES)
        self._unwritten: collections.Counter[str] = collections.Counter()
        self._nodes: Sequence[str] = ()
        self._nodes_until = 0.0
        self.problem: str | None = None

    def count(self, counter: str) -> None:
        self._notes.append({counter: 1})

    def decided(self, outcome: str, differs: bool, seconds: float) -> None:
        note = {f'{_DURATION}_bucket{{le="{each}"}}': 1.0 for each in _BUCKETS_S if seconds <= float(each)}
        note |= {
            f"{_DURATION}_sum": seconds,
            f"{_DURATION}_count": 1,
            f'{_DECISIONS}{{outcome="{outcome}"}}': 1,
        }
        self._notes.append(note | ({f'{_DIFFERING}{{outcome="{outcome}"}}': 1} if differs else {}))

    def publish(self, guests: Guests | None) -> None:
        """For one thread. Never raises: what cannot be written now is written later."""
        try:
            while self._notes:
                self._unwritten.update(self._notes.popleft())
            # Of a machine's workers, the first in each interval looks at the hosts.
            since_s = time.time() - self.file.read().get(_HEARTBEAT, 0)
            gauges = {} if 0 <= since_s < self._monitor.settings.refresh_interval else self._gauges(guests)
            if gauges or self._unwritten:
                self.file.update(self._unwritten, gauges)
            self._unwritten.clear()
            self.problem = None
        except BlockingIOError:  # another worker is writing
            pass
        except Exception as error:
            self.problem = f"{self.file.path} cannot be written: {error}"

    def _gauges(self, guests: Guests | None) -> Series:
        monitor, gauges = self._monitor, {_HEARTBEAT: time.time()}
        if (newest := float(monitor.snapshot.times.max())) > 0:
            gauges["loadaware_last_sample_timestamp_seconds"] = newest
        if guests:
            gauges["loadaware_vm_telemetry_up"] = float(not guests.problem)
        if self._list_nodes and time.monotonic() > self._nodes_until:
            with contextlib.suppress(Exception):  # Nova itself fails without Placement
                self._nodes, self._nodes_until = self._list_nodes(), time.monotonic() + _NODES_KEPT_S
        if nodes := self._nodes:
            survey = Survey(
                monitor, [_Host(*monitor.known_as.get(node, (node, node, None))) for node in nodes]
            )
            gauges["loadaware_hosts"] = len(nodes)
            gauges["loadaware_hosts_without_telemetry"] = int(np.isnan(survey.shares[:, 0]).sum())
        return gauges
