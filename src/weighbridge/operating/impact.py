"""What the plugin decided in a period, set against the load that the hosts then showed."""

import dataclasses
import itertools
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import get_args

import numpy as np

from nova_loadaware.arithmetic.forecast import as_shares
from nova_loadaware.arithmetic.loads import IMPOSSIBLE, loads_of
from nova_loadaware.arithmetic.tables import take
from nova_loadaware.monitor import declared_capacities
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import TelemetryError
from nova_loadaware.scheduling.survey import listing
from nova_loadaware.telemetry.names import Directory
from weighbridge.errors import WeighbridgeError
from weighbridge.operating.impact_record import Comparison, Decision, Fared, Impact, Kept, Mode, Period
from weighbridge.operating.site import Site
from weighbridge.report.intervals import paired

_MOST_STEPS = 2016  # a week at five minutes
_POINTS_PER_ANSWER = 20_000
_MOST_BLOCKS = 14
_MOST_DRAWN = 240
_CONTENDED = [0, 2, 3]  # of RESOURCES: memory that is nearly full slows nothing


class _Loads:
    """Nova's hosts at each step, as the plugin would have read them."""

    def __init__(self, site: Site, since: float, until: float) -> None:
        settings, self.hosts, self.warnings = site.settings, site.hosts(every=True), list[str]()
        interval = settings.sample_interval
        step = math.ceil((until - since) / _MOST_STEPS / interval) * interval
        self.times = np.arange(math.ceil(since / step) * step, until - settings.sample_delay, step)
        self.shares = np.full((len(self.times), len(self.hosts), 4), np.nan, np.float32)
        source = PrometheusSource(dataclasses.replace(settings, rate_window=max(step, settings.rate_window)))
        is_there: set[int] = set()
        chunk = max(1, _POINTS_PER_ANSWER // max(len(self.hosts), 1))
        for first in range(0, len(self.times), chunk):
            part = self.times[first : first + chunk]
            try:
                batch = source.fetch(part[0] - step, part[-1], step)
            except TelemetryError as error:
                raise WeighbridgeError(f"{source.name} {error}") from error
            self.warnings += [f"{source.name} {batch.problem}."] * bool(batch.problem)
            directory = Directory({each.host: each.nodename for each in batch.samples})
            capacities, rows = declared_capacities(settings, directory), self._rows(directory)
            for each in (each for each in batch.samples if each.host in rows):
                # A step whose scrape was missed repeats the sample before it, which then counts once.
                if (index := math.ceil((each.time - self.times[0]) / step)) >= 0:
                    self.shares[index, rows[each.host]] = loads_of(each, capacities[each.host])
            is_there |= set(rows.values())
        self.shares[self.shares == IMPOSSIBLE] = np.nan
        if absent := [host.host for row, host in enumerate(self.hosts) if row not in is_there]:
            self.warnings.append(f"{source.name} has no load of {listing(absent)} in this period.")
        snapshot = site.monitor().snapshot
        by_row = {row: snapshot.directory.rows[name] for name, row in self._rows(snapshot.directory).items()}
        self.capacity = take(
            snapshot.made_of, np.array([by_row.get(row, -1) for row in range(len(self.hosts))], int)
        )

    def _rows(self, directory: Directory) -> dict[str, int]:
        fits = [directory.find(*host[:3]).targets for host in self.hosts]
        claims = Counter(fits)
        return {own[0]: row for row, own in enumerate(fits) if len(own) == claims[own] == 1}


def measure(
    site: Site,
    kept: Sequence[Kept],
    period: tuple[float, float],
    split: float | None,
    threshold: float,
    after_s: float,
    measured_on: str,
) -> Impact:
    since, until = period
    # A file that is given twice counts once.
    decisions = sorted(
        {
            (d.time, d.instance): d for each in kept for d in each.decisions if since <= d.time <= until
        }.values(),
        key=lambda each: each.time,
    )
    moves = {(m.time, m.instance): m.result for each in kept for m in each.moves if since <= m.time <= until}
    loads = _Loads(site, since, until)
    busiest = np.fmax.reduce(loads.shares[:, :, _CONTENDED], axis=2)
    if any(each.complete_since > since for each in kept):
        loads.warnings.append(
            "The earliest decisions of this period have made way for later ones (see record_mb)."
        )
    comparisons = [
        Comparison(mode=mode, observed=observed, without_the_vm=_fared(own, loads, threshold, after_s, True))
        for mode in get_args(Mode)
        if (own := [each for each in decisions if each.outcome == mode and each.differs])
        and (observed := _fared(own, loads, threshold, after_s, False))
    ]
    edges = [since, split, until] if split else [since, until]
    parts = np.array_split(np.arange(len(loads.times)), min(_MOST_DRAWN, len(loads.times)) or 1)
    return Impact(
        measured_on=measured_on,
        since=since,
        until=until,
        split=split,
        threshold=threshold,
        after_s=after_s,
        hosts=len(loads.hosts),
        decisions=Counter(each.outcome for each in decisions),
        differing=Counter(each.outcome for each in decisions if each.differs),
        moves=Counter(moves.values()),
        comparisons=comparisons,
        periods=[_period(*ends, loads, busiest, decisions, threshold) for ends in itertools.pairwise(edges)],
        timeline=[
            (float(loads.times[each].mean()), _over(busiest[each], threshold)) for each in parts if each.size
        ],
        warnings=list(dict.fromkeys(loads.warnings)),
    )


def _over(loads: np.ndarray, threshold: float) -> float | None:
    known = loads[~np.isnan(loads)]
    return 100 * float((known > threshold).mean()) if known.size else None


def _period(
    start: float,
    end: float,
    loads: _Loads,
    busiest: np.ndarray,
    decisions: Sequence[Decision],
    threshold: float,
) -> Period:
    steps = (start <= loads.times) & (loads.times < end)
    cpu, is_known = loads.shares[steps, :, 0], ~np.isnan(busiest[steps])
    return Period(
        start=start,
        end=end,
        overloaded_host_time_pct=_over(busiest[steps], threshold),
        mean_cpu_pct=None if np.isnan(cpu).all() else 100 * float(np.nanmean(cpu)),
        measured_host_time_pct=100 * float(is_known.mean()) if is_known.size else 0,
        decisions=Counter(each.outcome for each in decisions if start <= each.time < end),
    )


def _fared(
    decisions: Sequence[Decision], loads: _Loads, threshold: float, after_s: float, without_the_vm: bool
) -> Fared | None:
    rows = {(host.host, host.nodename): row for row, host in enumerate(loads.hosts)}
    # Decisions that are near in time see the same load, so only blocks of time count as separate evidence.
    block_s = max(2 * after_s, (decisions[-1].time - decisions[0].time) / _MOST_BLOCKS)
    blocks, figures = defaultdict(list), []
    for each in decisions:
        pair = [rows.get((each.by_load, each.by_load_node), -1), rows.get((each.novas, each.novas_node), -1)]
        if -1 in pair or (without_the_vm and not each.mean):
            continue
        steps = slice(*np.searchsorted(loads.times, [each.time, each.time + after_s], "right"))
        shares = loads.shares[steps, pair]
        if without_the_vm:
            has_it = int(each.outcome == "shadow")
            own = np.fmax(as_shares(np.array([each.mean]), loads.capacity[[pair[has_it]]]), 0)
            shares[:, has_it] = np.maximum(
                shares[:, has_it] - own * (loads.times[steps, None] <= each.seen), 0
            )
        busiest = np.fmax.reduce(shares[:, :, _CONTENDED], axis=2)
        if (both := busiest[~np.isnan(busiest).any(axis=1)]).size:
            figures.append(100 * np.concatenate([both.mean(axis=0), (both > threshold).mean(axis=0)]))
            blocks[(each.time - decisions[0].time) // block_s].append(figures[-1])
    if not figures:
        return None
    ours, novas = (
        [statistics.fmean(each[side] for each in block) for block in blocks.values()] for side in (0, 1)
    )
    means = dict(zip(list(Fared.model_fields)[1:5], np.mean(figures, axis=0).tolist(), strict=True))
    return Fared(decisions=len(figures), **means, difference=paired(ours, novas))
