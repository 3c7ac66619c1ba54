"""Samples from Prometheus. Steps are aligned, so asking again later gives the same samples."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nova_loadaware import queries
from nova_loadaware.options import Settings
from nova_loadaware.samples import Batch, Hardware, Sample, TelemetryError
from nova_loadaware.telemetry.prometheus_client import NOT_A_RESULT, Client, QueryRejectedError

_MEASURES = ("cpu", "ram", "disk_mbyte_s", "disk_iops", "disk_busy", "net_mbit_s", "net_link")
_LONGEST_PATTERN = 700  # keeps a query's address within what proxies take
_Point = tuple[tuple[float, str], dict[str, str], float]  # (step, host), labels, value
_Series = tuple[dict[str, str], list[tuple[float, float]]]  # labels, and each step's value
_When = Mapping[str, float]  # the API's parameters: a time, or a start, an end and a step


class _BadQueryError(TelemetryError):
    """One query is at fault; the others may still work."""


class PrometheusSource:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._client = settings, Client(settings)
        self.name = self._client.name

    def fetch(self, after: float, until: float, step: int) -> Batch:
        span, deadline = {"start": after + step, "end": until, "step": step}, self._client.deadline()

        def points(option: str) -> Iterator[_Point]:
            return self._points(option, getattr(self._settings, option), span, deadline)

        # A value counts only beside the time of the scrape behind it: a step's own time says nothing of age.
        rows: dict[tuple[float, str], dict[str, Any]] = {}
        untimely = set()
        for (at, host), labels, scraped in points("scrape_time_query"):
            if scraped > at + self._settings.sample_interval:
                untimely.add(host)
            elif math.isfinite(scraped):
                row = rows.setdefault((at, host), {"time": -math.inf})
                row["time"] = max(row["time"], min(scraped, at))
                row["nodename"] = labels.get("nodename") or row.get("nodename")

        problems = []
        for measure in _MEASURES:
            try:
                for key, _, value in points(f"{measure}_query"):
                    if key in rows and not math.isnan(value):
                        rows[key][measure] = max(value, rows[key].get(measure, value))
            except _BadQueryError as error:
                problems.append(str(error))
        samples = [Sample(host, **rows[at, host]) for at, host in sorted(rows)]
        return Batch(samples, " and ".join(problems) or None, untimely)

    def hardware(self, at: int) -> Mapping[str, Hardware]:
        # What an operator's own query gives is the load, and no share of what node-exporter counts.
        fields = set(Hardware._fields)
        if self._settings.cpu_query != queries.CPU:
            fields -= {"cpus"}
        if self._settings.ram_query != queries.RAM:
            fields &= {"cpus", "link_mbit_s"}
        found: dict[str, dict[str, float]] = defaultdict(dict)
        for (_, host), labels, value in self._points(
            "the query", queries.HARDWARE, {"time": at}, self._client.deadline()
        ):
            if labels.get("field") in fields and math.isfinite(value):
                found[host][labels["field"]] = value
        return {host: Hardware(**values) for host, values in found.items()}

    def cpu_loads(self, at: int, hosts: Sequence[str]) -> Mapping[str, Mapping[int, float]]:
        found: dict[str, dict[int, float]] = defaultdict(dict)
        deadline = self._client.deadline()
        for pattern in _patterns(hosts):
            query = queries.EACH_CPU.replace(queries.HOSTS, json.dumps(pattern, ensure_ascii=False))
            for (_, host), labels, value in self._points("the query", query, {"time": at}, deadline):
                if labels.get("cpu", "").isdecimal() and math.isfinite(value):
                    found[host][int(labels["cpu"])] = value
        return found

    def instant(self, called: str, query: str, at: int) -> list[tuple[dict[str, str], float]]:
        """The labels and the value of each series."""
        answer = self._answer(called, query, {"time": at}, self._client.deadline())
        return [(labels, value) for labels, values in answer for _, value in values]

    def _points(self, called: str, query: str, when: _When, deadline: float) -> Iterator[_Point]:
        label, answer = self._settings.host_label, self._answer(called, query, when, deadline)
        named = [(labels, values) for labels, values in answer if label in labels]
        if answer and not named:
            raise _BadQueryError(f"answered {called} with no label {label!r} (see host_label)")
        return (((at, labels[label]), labels, value) for labels, values in named for at, value in values)

    def _answer(self, called: str, query: str, when: _When, deadline: float) -> list[_Series]:
        query = query.replace(queries.HOST, self._settings.host_label)
        query = query.replace(queries.WINDOW, f"{self._settings.rate_window}s")
        # Not a range of one short step, which VictoriaMetrics leaves empty in the last half minute.
        endpoint = "query" if "time" in when else "query_range"
        try:
            return [
                ({**series["metric"]}, _values(series))
                for series in self._client.get(endpoint, {"query": query, **when}, deadline)["result"]
            ]
        except QueryRejectedError as error:
            raise _BadQueryError(f"rejected {called}: {error.cause!r}") from None
        except (ValueError, KeyError, TypeError):
            raise TelemetryError(NOT_A_RESULT) from None


def _values(series: dict[str, Any]) -> list[tuple[float, float]]:
    pairs = [series["value"]] if "value" in series else series["values"]
    return [(float(at), float(value)) for at, value in pairs]


def _patterns(hosts: Sequence[str]) -> list[str]:
    """Regular expressions that together match just those hosts."""
    patterns: list[str] = []
    for host in hosts:
        name = re.sub(r"[][.*+?^$(){}|\\]", r"\\\g<0>", host)
        if patterns and len(patterns[-1]) + len(name) < _LONGEST_PATTERN:
            patterns[-1] += f"|{name}"
        else:
            patterns.append(name)
    return patterns
