"""Samples from Prometheus. Steps are aligned, so asking again later gives the same samples."""

import base64
import http.client
import json
import math
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from nova_loadaware import queries
from nova_loadaware.options import Settings
from nova_loadaware.samples import Batch, Sample, TelemetryError

_MEASURES = ("cpu", "ram", "disk_mbyte_s", "disk_iops", "disk_busy", "net_mbit_s", "net_link")


class _BadQueryError(TelemetryError):
    """One query is at fault; the others may still work."""


class PrometheusSource:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = (settings.prometheus_url or "").rstrip("/")
        self.name = f"Prometheus at {self._url}" if self._url else "Prometheus"

    def fetch(self, after: float, until: float, step: int) -> Batch:
        if not self._url:
            raise TelemetryError("has no address: set [loadaware] prometheus_url")
        span = {"start": after + step, "end": until, "step": step}
        deadline = time.monotonic() + self._settings.prometheus_timeout

        # A value counts only beside the time of the scrape behind it: a step's own time says nothing of age.
        rows: dict[tuple[float, str], dict[str, Any]] = {}
        for key, labels, scraped in self._points("scrape_time_query", span, deadline):
            if math.isfinite(scraped):
                row = rows.setdefault(key, {"time": -math.inf})
                row["time"] = max(row["time"], min(scraped, key[0]))
                row["nodename"] = labels.get("nodename") or row.get("nodename")

        problems = []
        for measure in _MEASURES:
            try:
                for key, _, value in self._points(f"{measure}_query", span, deadline):
                    if key in rows and math.isfinite(value):
                        rows[key][measure] = max(value, rows[key].get(measure, value))
            except _BadQueryError as error:
                problems.append(str(error))
        samples = [Sample(host, **rows[at, host]) for at, host in sorted(rows)]
        return Batch(samples, " and ".join(problems) or None)

    def _points(
        self, option: str, span: dict[str, float], deadline: float
    ) -> Iterator[tuple[tuple[float, str], dict[str, str], float]]:
        """Yield ((step, host), labels, value) for each point that the option's query returns."""
        label = self._settings.host_label
        query = getattr(self._settings, option).replace(queries.HOST, label)
        query = query.replace(queries.WINDOW, f"{self._settings.rate_window}s")
        body = self._get(option, {"query": query, **span}, deadline)
        try:
            result = json.loads(body)["data"]["result"]
            named = [series for series in result if label in series["metric"]]
            if result and not named:
                raise _BadQueryError(f"answered {option} with no label {label!r} (see host_label)")
            for series in named:
                labels = series["metric"]
                for at, value in series["values"]:
                    yield (at, labels[label]), labels, float(value)
        except (ValueError, KeyError, TypeError):
            raise TelemetryError("answered with something other than a query result") from None

    def _get(self, option: str, parameters: dict[str, Any], deadline: float) -> bytes:
        # urllib rather than requests, whose logging takes locks that eventlet cannot share between threads.
        settings = self._settings
        too_slow = TelemetryError(f"did not answer within {settings.prometheus_timeout:g} s")
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            raise too_slow
        request = urllib.request.Request(
            f"{self._url}/api/v1/query_range?{urllib.parse.urlencode(parameters)}"
        )
        if settings.prometheus_username:
            login = f"{settings.prometheus_username}:{settings.prometheus_password or ''}"
            request.add_unredirected_header(
                "Authorization", f"Basic {base64.b64encode(login.encode()).decode()}"
            )
        try:
            secure = request.type == "https"
            context = ssl.create_default_context(cafile=settings.prometheus_ca_file) if secure else None
            with urllib.request.urlopen(request, timeout=remaining, context=context) as response:
                body = bytearray()
                while chunk := response.read1(1 << 20):
                    if time.monotonic() > deadline:  # the socket's time-out restarts with every byte
                        raise too_slow
                    body += chunk
                return bytes(body)
        except urllib.error.HTTPError as error:
            with error:
                raise _refusal(option, error) from None
        except (OSError, http.client.HTTPException) as error:
            cause = error.reason if isinstance(error, urllib.error.URLError) else error
            if isinstance(cause, TimeoutError):
                raise too_slow from None
            raise TelemetryError(f"cannot be reached: {' '.join(str(cause).split())[:200]}") from None


def _refusal(option: str, error: urllib.error.HTTPError) -> TelemetryError:
    if error.code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return TelemetryError(
            f"answered HTTP {error.code}, login refused: check prometheus_username and prometheus_password"
        )
    if error.code in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY):
        try:
            return _BadQueryError(f"rejected {option}: {json.load(error)['error'][:200]!r}")
        except (ValueError, KeyError, TypeError, OSError):
            pass  # not Prometheus's own answer, but a proxy's
    return TelemetryError(f"answered HTTP {error.code}")
