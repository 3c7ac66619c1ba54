"""What the hosts themselves showed, as the plugin reads it. A replay's `as-run` is held against this."""

import math
from typing import Any

import pandas as pd

from nova_loadaware.arithmetic.loads import IMPOSSIBLE, share
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import Sample, TelemetryError
from nova_loadaware.telemetry.names import Directory
from weighbridge.scenario import RESOURCES

_POINTS_PER_ANSWER = 20_000


def read_host_load(
    source: PrometheusSource, hosts: pd.DataFrame, times: range
) -> tuple[pd.DataFrame | None, str]:
    """Over the steps that start at `times`, if there is any. Also returns a note, or an empty text."""
    samples: list[Sample] = []
    chunk, step = min(10_000, math.ceil(_POINTS_PER_ANSWER / len(hosts))), times.step
    try:
        for first in range(0, len(times), chunk):
            part = times[first : first + chunk]
            samples += source.fetch(part[0], part[-1] + step, step).samples
    except TelemetryError as error:
        return None, f"The hosts' own load is not recorded, since {source.name} {error}."
    directory = Directory({sample.host: sample.nodename for sample in samples})
    matches = [(directory.find(str(host.host), str(host.node)).targets, host) for host in hosts.itertuples()]
    claimed = [targets for targets, _ in matches]
    found = {targets[0]: host for targets, host in matches if len(targets) == claimed.count(targets) == 1}
    rows = [
        # A sample has the time of its scrape, and its rates describe the step before that.
        (host.host, (math.ceil((sample.time - times.start) / step) - 1) * step, *_amounts(sample, host))
        for sample in samples
        if (host := found.get(sample.host)) and sample.time > times.start
    ]
    lacking = len(hosts) - len(found)
    note = f"Hosts whose own load Prometheus does not have: {lacking:,}." * bool(lacking)
    frame = pd.DataFrame(rows, columns=["host", "time_s", *RESOURCES]).drop_duplicates(["host", "time_s"])
    return (frame.round(4) if rows else None), note


def _amounts(sample: Sample, host: Any) -> list[float]:
    capacities = (host.vcpus if math.isnan(host.cpu_cores) else host.cpu_cores, host.ram_mb)
    shares = [share(sample.cpu), share(sample.ram)]
    shares += share(sample.disk_mbyte_s, host.disk_mbyte_s), share(sample.net_mbit_s, host.net_mbit_s)
    return [
        math.nan if part is None or part == IMPOSSIBLE else part * whole
        for part, whole in zip(shares, (*capacities, host.disk_mbyte_s, host.net_mbit_s), strict=True)
    ]
