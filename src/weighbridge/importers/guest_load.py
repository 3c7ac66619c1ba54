"""Each guest's recorded load, from a Prometheus that scrapes a libvirt exporter."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from weighbridge.errors import WeighbridgeError
from weighbridge.importers.prometheus import Prometheus, RejectedError

Exporter = Literal["kolla", "debian"]
Disks = Literal["auto", "local", "shared"]  # where guests' disks are; auto goes by the exporter's labels

POINTS_PER_SERIES = 10_000  # Prometheus refuses more than 11,000
POINTS_PER_ANSWER = 500_000
SCRAPES_PER_WINDOW = 4
_LONGEST_SCRAPE_S = 300  # Prometheus takes an older sample for stale

# Demand column -> the counters whose rates make it, and the factor to its unit. The exporters agree.
_COUNTERS = {
    "cpu_cores": (["info_cpu_time_seconds"], 1),
    "disk_mbyte_s": (["block_stats_read_bytes", "block_stats_write_bytes"], 1e-6),
    "disk_iops": (["block_stats_read_requests", "block_stats_write_requests"], 1),
    "net_mbit_s": (["interface_stats_receive_bytes", "interface_stats_transmit_bytes"], 8e-6),
}
# What a guest reads from shared storage, its host receives, and what it writes, its host sends.
_OVER_THE_NETWORK = {
    "interface_stats_receive_bytes": "block_stats_read_bytes",
    "interface_stats_transmit_bytes": "block_stats_write_bytes",
}
# Nova gives Ceph's disks no file. Those on iSCSI, Fibre Channel and NVMe-oF are devices, and NFS is mounted.
_SHARED_SOURCE = "/dev/(disk/by-|dm-|mapper/mpath|sd|nvme|rbd).*|.*/nova/mnt/.*"
_MEMORY = {
    "kolla": "libvirt_domain_memory_stats_rss_bytes",
    "debian": "libvirt_domain_info_memory_usage_bytes",  # the balloon's size; it has nothing closer
}
_UUID_LABEL = {"kolla": "instance_id", "debian": "uuid"}


def queries(exporter: Exporter, window_s: int, disks: Disks = "local") -> dict[str, list[str]]:
    """For each demand column, PromQL for each direction that it has: a series for each guest's UUID."""
    window, label = f"[{window_s}s]", _UUID_LABEL[exporter]

    def by_guest(aggregation: str, series: str) -> str:
        if exporter == "kolla":
            # Its series carry the domain's name only, and that repeats from cell to cell.
            info = f"last_over_time(libvirt_domain_openstack_info{window})"
            one_info = f"topk by (instance, domain) (1, {info})"
            series = f"{series} * on (instance, domain) group_left ({label}) {one_info}"
        return f"{aggregation} by ({label}) ({series})"

    def rate(name: str) -> str:
        # rate() takes a counter that read too low for one that started again, and its recovery for traffic.
        # The fall may lie a scrape before the window. Dividing by 0 makes such a rate infinite or NaN.
        counter = f"libvirt_domain_{name}_total"
        steady = f"(resets({counter}[{window_s + min(window_s, _LONGEST_SCRAPE_S)}s]) == bool 0)"
        return f"(rate({counter}{window}) / {steady})"

    def is_shared(name: str) -> str:
        if exporter == "kolla":
            series, more = "libvirt_domain_block_stats_info", 'disk_type="network"'
        else:
            series, more = f"libvirt_domain_{name}_total", 'source_file=""'
        either = (
            f"last_over_time({series}{{{each}}}{window})"
            for each in (more, f'source_file=~"{_SHARED_SOURCE}"')
        )
        return f"on (instance, domain, target_device) ({' or '.join(either)})"

    def load(name: str) -> str:
        own, disk = rate(name), _OVER_THE_NETWORK.get(name)
        if disks == "local":
            return own
        if disk:  # a disk and an interface never have the same target_device
            shared = rate(disk) if disks == "shared" else f"({rate(disk)} and {is_shared(disk)})"
            return f"({own} or {shared})"
        if name.startswith("block"):
            return f"({own} * 0)" if disks == "shared" else f"(({own} unless {is_shared(name)}) or {own} * 0)"
        return own

    return {
        **{
            column: [f"{by_guest('sum', load(name))} * {factor}" for name in names]
            for column, (names, factor) in _COUNTERS.items()
        },
        # A migrating guest is on two hosts at once.
        "ram_mb": [by_guest("max", f"avg_over_time({_MEMORY[exporter]}{window})") + " / 1048576"],
    }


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
    for column, directions in queries(exporter, window_s, disks).items():
        pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        for query in directions:
            for series in _in_parts(prometheus, query, times, chunk):
                if uuid := series["metric"].get(_UUID_LABEL[exporter]):
                    pieces[uuid].append(np.array(series["values"], dtype=float))
        if not pieces:
            if column == "cpu_cores":
                raise WeighbridgeError(
                    f"{prometheus.name} has no guest's CPU time in that period; is --exporter {exporter} "
                    f"right? The query was {directions[0]}"
                )
            empty.append(column)
        # A link carries both directions at once, so the busier one is its load. A disk shares its time.
        combine = np.maximum if column == "net_mbit_s" else np.add
        for uuid, arrays in pieces.items():
            time, value = np.concatenate(arrays).T
            steps, step_of = np.unique(time.astype(np.int64) - times.step, return_inverse=True)
            with np.errstate(invalid="ignore"):
                combine.at(total := np.zeros(len(steps)), step_of, value)
            columns[uuid][column] = pd.Series(np.where(np.isfinite(total), total, np.nan), index=steps)

    load = {}
    for uuid in list(columns):
        if "cpu_cores" in (found := columns.pop(uuid)):
            seen = found["cpu_cores"].index
            # A guest may have no network interface.
            filled = {column: values.reindex(seen, fill_value=0) for column, values in found.items()}
            load[uuid] = pd.DataFrame(filled).reindex(columns=[*_COUNTERS, "ram_mb"], fill_value=0.0).round(4)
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
