"""Whether Prometheus scrapes often enough, keeps enough, and agrees with the hosts on the time."""

import contextlib
import time
from collections.abc import Iterator, Mapping

import numpy as np

from nova_loadaware.monitor import Monitor
from nova_loadaware.samples import TelemetryError
from nova_loadaware.scheduling.survey import listing
from nova_loadaware.telemetry.prometheus_client import Client
from weighbridge.importers.prometheus import Prometheus
from weighbridge.model.kolla import seconds
from weighbridge.operating.findings import Finding, warning

_ANY_HOST = "node_memory_MemTotal_bytes"
_LOOKED_BACK_S = 1800
_CLOCKS_APART_S = 30


def findings(prometheus: Prometheus, monitor: Monitor, names: Mapping[str, str]) -> Iterator[Finding]:
    """`names` has Nova's name of each host, by Prometheus's."""
    settings, now = monitor.settings, monitor.clock()

    def of_hosts(query: str, at: float = now) -> list[tuple[str, dict]]:
        found = (
            (each["metric"].get(settings.host_label), each)
            for each in prometheus.ask("query", query=query, time=at)
        )
        return [(names[target], each) for target, each in found if target in names]

    looked_back_s = min(_LOOKED_BACK_S, 4 * round(settings.max_sample_age))
    gaps = {
        host: float(np.median(np.diff([at for at, _ in each["values"]])))
        for host, each in of_hosts(f"{_ANY_HOST}[{looked_back_s}s]")
        if len(each["values"]) > 1
    }
    unseen_s = settings.sample_delay + settings.sample_interval + settings.refresh_interval
    most_s = min(settings.rate_window / 2, settings.max_sample_age - unseen_s)
    if slow := [host for host, gap in gaps.items() if gap > 1.05 * most_s]:
        longest = max(gaps.values())
        yield warning(
            "scrape interval",
            f"Prometheus scrapes {listing(slow)} only every {longest:.0f} s, so load is not always known.",
            f"Scrape at least every {most_s:.0f} s, or set rate_window = {4 * longest:.0f} and "
            f"max_sample_age = {2 * longest + unseen_s:.0f}.",
        )

    kept_s = _retention_s(Client(settings))
    # A Prometheus that is only young will fill up by itself.
    if kept_s < settings.history_window and (
        kept_s or not of_hosts(_ANY_HOST, now - settings.history_window)
    ):
        yield warning(
            "retention",
            f"{prometheus.name} {'keeps' if kept_s else 'has'} less than history_window, which is "
            f"{settings.history_window} s, so hosts' peaks go unseen.",
            "Keep samples for longer (--storage.tsdb.retention.time), or shorten history_window.",
        )

    remedy = "Run NTP on the machines of Prometheus, of the schedulers and of the computes."
    if abs(ahead := now - time.time()) > _CLOCKS_APART_S:
        yield warning("clock", f"Prometheus's clock and this machine's are {abs(ahead):.0f} s apart.", remedy)
    offsets = of_hosts("node_time_seconds - timestamp(node_time_seconds)")
    if wrong := [host for host, each in offsets if abs(float(each["value"][1])) > _CLOCKS_APART_S]:
        yield warning(
            "clock", f"The clock of {listing(wrong)} is over {_CLOCKS_APART_S} s from Prometheus's.", remedy
        )


def _retention_s(client: Client) -> float:
    """0 where the store does not say, or goes by size."""
    with contextlib.suppress(TelemetryError, KeyError, TypeError, AttributeError):
        return seconds(client.get("status/runtimeinfo", {})["storageRetention"].split(" ")[0])
    return 0
