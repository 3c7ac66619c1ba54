"""Each guest's recorded load, from a Prometheus that scrapes a libvirt exporter."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import requests

from weighbridge.errors import InputError, WeighbridgeError

Exporter = Literal["kolla", "debian"]

USERNAME_VARIABLE, PASSWORD_VARIABLE = _VARIABLES = "PROMETHEUS_USERNAME", "PROMETHEUS_PASSWORD"
POINTS_PER_SERIES = 10_000  # Prometheus refuses more than 11,000
POINTS_PER_ANSWER = 500_000
SCRAPES_PER_WINDOW = 4
TIMEOUT_S = 180

# Demand column -> the counters whose rates add up to it, and the factor to its unit. The exporters agree.
_COUNTERS = {
    "cpu_cores": (["info_cpu_time_seconds"], 1),
    "disk_mbyte_s": (["block_stats_read_bytes", "block_stats_write_bytes"], 1e-6),
    "disk_iops": (["block_stats_read_requests", "block_stats_write_requests"], 1),
    "net_mbit_s": (["interface_stats_receive_bytes", "interface_stats_transmit_bytes"], 8e-6),
}
_MEMORY = {
    "kolla": "libvirt_domain_memory_stats_rss_bytes",
    "debian": "libvirt_domain_info_memory_usage_bytes",  # the balloon's size; it has nothing closer
}
_UUID_LABEL = {"kolla": "instance_id", "debian": "uuid"}


def queries(exporter: Exporter, window_s: int) -> dict[str, str]:
    """For each demand column, PromQL that gives one series for each guest's UUID."""
    window, label = f"[{window_s}s]", _UUID_LABEL[exporter]

    def by_guest(aggregation: str, series: str) -> str:
        if exporter == "kolla":
            # Its series carry the domain's name only, and that repeats from cell to cell.
            info = f"last_over_time(libvirt_domain_openstack_info{window})"
            one_info = f"topk by (instance, domain) (1, {info})"
            series = f"{series} * on (instance, domain) group_left ({label}) {one_info}"
        return f"{aggregation} by ({label}) ({series})"

    def rates(counters: list[str]) -> str:
        return " + ".join(by_guest("sum", f"rate(libvirt_domain_{name}_total{window})") for name in counters)

    return {
        **{column: f"({rates(counters)}) * {factor}" for column, (counters, factor) in _COUNTERS.items()},
        # A migrating guest is on two hosts at once.
        "ram_mb": by_guest("max", f"avg_over_time({_MEMORY[exporter]}{window})") + " / 1048576",
    }


class Prometheus:
    def __init__(self, url: str, login: Mapping[str, str] | None = None) -> None:
        """`login` holds the plugin's two options. Without it, the environment's variables are read."""
        if "@" in url:
            raise InputError(
                f"the Prometheus address must hold no login; set {USERNAME_VARIABLE} and {PASSWORD_VARIABLE}"
            )
        try:
            usable = urlsplit(url).scheme in ("http", "https") and bool(urlsplit(url).hostname)
        except ValueError:
            usable = False
        if not usable:
            raise InputError(f"the Prometheus address {url!r} is not of the form http://HOST:PORT")
        self.url = url.rstrip("/")
        self._login: Any = None  # bytes, since requests would encode text as Latin-1
        given = login or os.environ
        self._names = ("prometheus_username", "prometheus_password") if login else _VARIABLES
        if username := given.get(self._names[0]):
            self._login = (username.encode(), given.get(self._names[1], "").encode())

    def ask(self, endpoint: str, **parameters: Any) -> list[dict[str, Any]]:
        try:
            answer = requests.get(
                f"{self.url}/api/v1/{endpoint}", params=parameters, auth=self._login, timeout=TIMEOUT_S
            )
        except requests.RequestException as error:
            raise WeighbridgeError(f"Prometheus at {self.url} does not answer: {error}") from error
        if answer.status_code in (401, 403):
            raise WeighbridgeError(
                f"Prometheus at {self.url}: login refused; check {' and '.join(self._names)}"
            )
        try:
            body = answer.json()
            if body["status"] == "success":
                return body["data"]["result"]
            raise WeighbridgeError(f"Prometheus at {self.url}: {body['error']} (for {parameters['query']})")
        except (ValueError, KeyError, TypeError) as error:
            raise WeighbridgeError(
                f"{self.url} does not answer as Prometheus does (HTTP {answer.status_code})"
            ) from error


def rate_window_s(prometheus: Prometheus, end: int, step_s: int) -> int:
    """The step, unless that is too short for a rate."""
    series = prometheus.ask("query", query="libvirt_up[30m]", time=end)
    gaps = [gap for one in series for gap in np.diff([time for time, _ in one["values"]])]
    if not gaps:
        raise WeighbridgeError(
            f"Prometheus at {prometheus.url} has not scraped a libvirt exporter twice in the last 30 minutes "
            "(no libvirt_up)"
        )
    return max(step_s, round(SCRAPES_PER_WINDOW * float(np.median(gaps))))


def read_load(
    prometheus: Prometheus, exporter: Exporter, times: range, window_s: int, guests: int
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each UUID's load over the steps that start at `times`, and the columns for which there was none."""
    step_s = times.step
    chunk = min(POINTS_PER_SERIES, math.ceil(POINTS_PER_ANSWER / guests))
    pieces: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    empty = []
    for column, query in queries(exporter, window_s).items():
        for first in range(0, len(times), chunk):
            part = times[first : first + chunk]
            # A rate describes the time before its timestamp, and a scenario's sample the time after.
            span = {"start": part[0] + step_s, "end": part[-1] + step_s, "step": step_s}
            for series in prometheus.ask("query_range", query=query, **span):
                if uuid := series["metric"].get(_UUID_LABEL[exporter]):
                    pieces[uuid][column].append(np.array(series["values"], dtype=float))
        if not any(column in columns for columns in pieces.values()):
            if column == "cpu_cores":
                raise WeighbridgeError(
                    f"Prometheus at {prometheus.url} has no guest's CPU time in that period; is --exporter "
                    f"{exporter} right? The query was {query}"
                )
            empty.append(column)

    def as_series(arrays: list[np.ndarray]) -> pd.Series:
        time, value = np.concatenate(arrays).T
        finite = np.isfinite(value)
        return pd.Series(value[finite], index=time[finite].astype(np.int64) - step_s)

    load = {}
    for uuid in list(pieces):
        columns = {column: as_series(arrays) for column, arrays in pieces.pop(uuid).items()}
        if len(columns.get("cpu_cores", ())):
            frame = pd.DataFrame(columns).reindex(columns["cpu_cores"].index, columns=[*_COUNTERS, "ram_mb"])
            load[uuid] = frame.fillna(0).round(4)  # a guest may have no network interface
    return load, empty
