"""Each guest's recorded load, from a Prometheus that scrapes a libvirt exporter."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nova_loadaware.guest_queries import UUID_LABEL, Disks, Exporter, combined, loads
from nova_loadaware.hints import HINTS
from weighbridge.errors import WeighbridgeError
from weighbridge.importers.prometheus import Prometheus, RejectedError

POINTS_PER_SERIES = 10_000  # Prometheus refuses more than 11,000
POINTS_PER_ANSWER = 500_000
SCRAPES_PER_WINDOW = 4


def rate_window_s(prometheus: Prometheus, end: int, step_s: int) -> int:
    """The step, unless that is too short for a rate."""
    series = prometheus.ask("query", query="libvirt_up[30m]", time=end)
    gaps = [gap for one in series for gap in np.diff([time for time, _ in one["values"]])]
    if not gaps:
        raise WeighbridgeError(
            f"{prometheus.name} has not scraped a libvirt exporter twice in 30 minutes (no libvirt_up)"
        )
    return max(step_s, round(SCRAPES_PER_WINDOW * float(np.median(gaps))))


def read_load(
    prometheus: Prometheus,
    exporter: Exporter,
    times: range,
    window_s: int,
    guests: int,
    disks: Disks = "local",
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Each UUID's load over the steps that start at `times`, and the columns for which there was none.

    A value is NaN where a counter fell.
    """
    chunk = min(POINTS_PER_SERIES, math.ceil(POINTS_PER_ANSWER / guests))
    columns: dict[str, dict[str, pd.Series]] = defaultdict(dict)
    empty = []
    for column, directions in loads(exporter, window_s, disks).items():
        pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        for query in directions:
            for series in _in_parts(prometheus, query, times, chunk):
                if uuid := series["metric"].get(UUID_LABEL[exporter]):
                    pieces[uuid].append(np.array(series["values"], dtype=float))
        if not pieces:
            if column == "cpu_cores":
                raise WeighbridgeError(
                    f"{prometheus.name} has no guest's CPU time in that period; is --exporter {exporter} "
                    f"right? The query was {directions[0]}"
                )
            empty.append(column)
        for uuid, arrays in pieces.items():
            time, value = np.concatenate(arrays).T
            steps, step_of = np.unique(time.astype(np.int64) - times.step, return_inverse=True)
            with np.errstate(invalid="ignore"):
                combined(column).at(total := np.zeros(len(steps)), step_of, value)
            columns[uuid][column] = pd.Series(np.where(np.isfinite(total), total, np.nan), index=steps)

    load = {}
    for uuid in list(columns):
        if "cpu_cores" in (found := columns.pop(uuid)):
            seen = found["cpu_cores"].index
            # A guest may have no network interface.
            filled = {column: values.reindex(seen, fill_value=0) for column, values in found.items()}
            load[uuid] = pd.DataFrame(filled).reindex(columns=HINTS, fill_value=0.0).round(4)
    return load, empty


def watched_steps(prometheus: Prometheus, times: range) -> np.ndarray:
    """Those of `times` in which any exporter was scraped, in order."""
    answers = _in_parts(prometheus, "count(libvirt_up == 1)", times, POINTS_PER_SERIES)
    return np.array([at - times.step for series in answers for at, _ in series["values"]])


def _in_parts(prometheus: Prometheus, query: str, times: range, chunk: int) -> Iterator[dict[str, Any]]:
    """Asks for less at a time where Prometheus refuses that many samples."""
    while times:
        part, step_s = times[:chunk], times.step
        try:
            # A rate describes the time before its timestamp, and a scenario's sample the time after.
            yield from prometheus.ask(
                "query_range", query=query, start=part[0] + step_s, end=part[-1] + step_s, step=step_s
            )
            times = times[chunk:]
        except RejectedError:
            if len(part) == 1:
                raise
            chunk = len(part) // 2
