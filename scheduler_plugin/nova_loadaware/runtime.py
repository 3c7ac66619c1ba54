"""Gives the filter and the weighers, which Nova builds with no arguments, the monitor that they share."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import nova.conf
from oslo_concurrency import processutils
from oslo_log import log as logging

from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings, read_settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.refresher import Refresher, on_eventlet
from nova_loadaware.request_log import RequestLog
from nova_loadaware.samples import Batch, TelemetryError
from nova_loadaware.survey import Host, Survey

LOG = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Runtime:
    monitor: Monitor
    refresher: Refresher | None = None
    log: RequestLog = field(default_factory=RequestLog)

    def survey(self, hosts: Sequence[Host], spec: object) -> Survey:
        """Read the hosts' load, and warn of any that is unknown. Never waits for the source."""
        if self.refresher:
            self.refresher.start()  # already running, unless this process was started in some unforeseen way
        survey = Survey(self.monitor, hosts)
        self.log.gaps(spec, survey)
        return survey


@dataclass(frozen=True)
class _Misconfigured:
    cause: str
    name: str = "Prometheus"

    def fetch(self, after: float, until: float) -> Batch:
        raise TelemetryError(f"is not asked, because [loadaware] is wrong: {self.cause}")


_current: Runtime | None = None


def current() -> Runtime:
    global _current
    if _current is None:
        _current = _live()
    return _current


@contextlib.contextmanager
def using(monitor: Monitor) -> Iterator[None]:
    """Filters and weighers built inside this block read `monitor` for good. The caller refreshes it."""
    global _current
    previous, _current = _current, Runtime(monitor)
    try:
        yield
    finally:
        _current = previous


def _live() -> Runtime:
    conf = nova.conf.CONF
    try:
        settings = read_settings(conf)
        monitor = Monitor(PrometheusSource(settings), settings)
    except Exception as error:
        monitor = Monitor(_Misconfigured(str(error)), Settings())

    monitor.refresh()  # once before the fork, so that every worker is born with a snapshot
    snapshot = monitor.snapshot
    if snapshot.problem:
        LOG.warning("Load telemetry is not ready: %s %s", monitor.source.name, snapshot.problem)
    else:
        LOG.info("Load telemetry is ready: %s has %d hosts", monitor.source.name, len(snapshot.hosts))

    refresher = Refresher(monitor)
    if on_eventlet() and (conf.scheduler.workers or processutils.get_worker_count()) == 1:
        refresher.start()  # the one case in which Nova does not fork
    else:
        refresher.start_in_workers()
    return Runtime(monitor, refresher)
