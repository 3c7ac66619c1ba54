"""What the filter and the weighers share. Nova builds them with no arguments, so they find it here."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import nova.conf
from oslo_concurrency import processutils
from oslo_log import log as logging

from nova_loadaware.guest_source import PrometheusGuests
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.native import on_eventlet
from nova_loadaware.options import Settings, read_settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import Batch, Source, TelemetryError
from nova_loadaware.scheduling.metrics import FAULTS, Metrics
from nova_loadaware.scheduling.placement import Placement
from nova_loadaware.scheduling.pools import Needs
from nova_loadaware.scheduling.refresher import Refresher
from nova_loadaware.scheduling.request_log import RequestLog
from nova_loadaware.scheduling.survey import Host, Survey
from nova_loadaware.state.ledger import Ledger
from nova_loadaware.state.reconciler import Allocations, Reconciler
from nova_loadaware.state.records import Records
from nova_loadaware.state.roster_file import RosterFile
from nova_loadaware.telemetry.clock import PrometheusClock
from nova_loadaware.telemetry.prometheus_client import Client

CONF = nova.conf.CONF
LOG = logging.getLogger(__name__)


class Runtime:
    """Starts no thread: its owner refreshes `monitor`, `reconciler` and the guests, and publishes.

    Without a `folder`, the ledger is in memory and no decision is recorded or counted.
    """

    def __init__(
        self,
        monitor: Monitor,
        allocations: Allocations | None,
        folder: Path | None,
        guests: Guests | None = None,
        nodes: Callable[[], Sequence[str]] | None = None,
    ) -> None:
        self.monitor, self.settings, self.guests = monitor, monitor.settings, guests
        self.log = RequestLog()
        self.weighers: set[str] = set()  # those that Nova has built
        self.ledger = Ledger(folder, self.settings)
        self.reconciler = Reconciler(self.ledger, allocations, monitor.clock) if allocations else None
        self.records = (
            Records(folder, self.settings.record_mb) if folder and self.settings.record_mb else None
        )
        self.metrics = Metrics(Path(self.settings.metrics_dir or folder), monitor, nodes) if folder else None

    def look_back(self) -> None:
        """Start keeping hosts' history and VMs' arrivals, which only headroom reads."""
        self.monitor.keep_history()

    def publish(self) -> None:
        if self.metrics:
            self.metrics.publish(self.guests if self.guests and self.guests.has_asked else None)

    def count(self, counter: str) -> None:
        if self.metrics:
            self.metrics.count(counter)

    def fault(self, spec: Any, error: Exception) -> None:
        if self.log.first(spec, "fault"):
            self.log.fault(spec, error)
            self.count(FAULTS)

    def refresh_guests(self) -> None:
        if self.guests:
            self.guests.refresh(self.monitor.clock(), self.ledger.kinds)

    def survey(self, hosts: Sequence[Host], spec: Any) -> Survey:
        """Never waits for the source."""
        self.log.doubts(self.monitor.source.name, self.monitor.doubts.take())
        if self.metrics:
            self.log.lasting("Metrics are not kept", self.metrics.problem)
        return Survey(self.monitor, hosts, Needs.of(spec))


class _Live(Runtime):
    def __init__(self) -> None:
        try:
            settings = read_settings(CONF)
            source: Source = PrometheusSource(settings)
        except Exception as error:
            settings, source = Settings(), _Misconfigured(str(error))
        self._clock = PrometheusClock(Client(settings))
        monitor = Monitor(source, settings, self._clock)
        folder, placement = state_dir(settings), Placement()
        guests = Guests(PrometheusGuests(monitor), settings, RosterFile(folder))
        super().__init__(
            monitor, placement, folder, guests if settings.guest_interval else None, placement.nodes
        )
        self.refreshers: list[Refresher] = []
        self._looks_back = False

        self._refresh()  # once before the fork, so that every worker is born with a snapshot
        if problem := monitor.snapshot.problem:
            LOG.warning("Load telemetry is not ready: %s %s", monitor.source.name, problem)
        else:
            LOG.info(
                "Load telemetry is ready: %s has %d hosts", monitor.source.name, len(monitor.snapshot.hosts)
            )
        self._repeat(self._refresh)
        self._repeat(self._keep_house)

    def _refresh(self) -> None:
        self._clock.set(self.monitor.doubts)
        self.monitor.refresh()

    def _keep_house(self) -> None:
        """Apart from hosts' load, which none of this may hold up.

        One thread does it all, since under eventlet two would deadlock on the locks in Placement's client.
        """
        if self._looks_back and self.reconciler:
            self.reconciler.refresh()
            self.refresh_guests()
        self.publish()

    def look_back(self) -> None:
        super().look_back()
        self._looks_back = True

    def survey(self, hosts: Sequence[Host], spec: Any) -> Survey:
        for refresher in self.refreshers:
            refresher.start()  # already running, unless this process was started in some unforeseen way
        return super().survey(hosts, spec)

    def _repeat(self, refresh: Callable[[], None]) -> None:
        self.refreshers.append(refresher := Refresher(refresh, self.settings.refresh_interval))
        if on_eventlet() and (CONF.scheduler.workers or processutils.get_worker_count()) == 1:
            refresher.start()  # the one case in which Nova does not fork
        else:
            refresher.start_in_workers()


class _Misconfigured:
    name = "Prometheus"

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def fetch(self, after: float, until: float, step: int) -> Batch:
        raise TelemetryError(f"is not asked, because [loadaware] is wrong: {self._cause}")


def state_dir(settings: Settings) -> Path:
    return Path(settings.state_dir or Path(CONF.state_path, "loadaware"))


_current: Runtime | None = None


def current() -> Runtime:
    global _current
    if _current is None:
        _current = _Live()
    return _current


@contextlib.contextmanager
def using(runtime: Runtime) -> Iterator[None]:
    """Filters and weighers built inside this block use `runtime` for good."""
    global _current
    previous, _current = _current, runtime
    try:
        yield
    finally:
        _current = previous
