"""Each host's load over a long window, at a coarser step, reduced to its mean and its peak."""

import math
import time
from collections.abc import Mapping

import numpy as np

from nova_loadaware.arithmetic.loads import IMPOSSIBLE, RESOURCES, Capacity, loads_of
from nova_loadaware.options import Settings
from nova_loadaware.samples import Batch, Source, TelemetryError
from nova_loadaware.telemetry.doubts import Doubts

_MOST_STEPS = 288
_MOST_SAMPLES_IN_AN_ANSWER = 20_000


class History:
    """For the one thread that refreshes."""

    def __init__(self, source: Source, settings: Settings, doubts: Doubts) -> None:
        self._source, self._doubts, self._patience_s = source, doubts, settings.prometheus_timeout
        interval = settings.sample_interval
        self._step = math.ceil(settings.history_window / _MOST_STEPS / interval) * interval
        self._count = math.ceil(settings.history_window / self._step)
        self._rows: dict[str, int] = {}
        # A ring: the step of each slot, and its loads by host and resource.
        self._steps: list[int | None] = [None] * self._count
        self._loads = np.empty((self._count, 0, len(RESOURCES)), np.float16)
        self._steps_in_an_answer = _MOST_STEPS
        self._mean = self._peak = np.full((1, len(RESOURCES)), np.nan)
        # Steps that lack a part: to be fetched again at once, with the next step, and when a query is mended.
        self._due: set[int] = set()
        self._refused: set[int] = set()
        self._excused: set[int] = set()
        self._usual_problem: str | None = None
        self.problem: str | None = None

    def mean_and_peak(self, targets: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """A row for each target, and a last one of NaN."""
        rows = [self._rows.get(target, -1) for target in targets] + [-1]
        return self._mean[rows], self._peak[rows]

    def advance(self, until: int, capacities: Mapping[str, Capacity], usual_problem: str | None) -> bool:
        """Fetch missing steps, newest first, while patience lasts. Returns whether any were missing.

        `usual_problem` is what the source says even of the latest step, so that asking for less is no help.
        """
        end = until - until % self._step
        window = range(end, end - self._count * self._step, -self._step)
        absent = {at for at in window if self._steps[self._slot(at)] != at}
        if not capacities:
            return False
        if self._make_room(capacities):  # a host that was silent until now may have a past
            self._due |= set(window)
        if usual_problem != self._usual_problem:
            self._usual_problem, self._due, self._excused = usual_problem, self._due | self._excused, set()
        if absent:
            self._due |= self._refused
        for steps in (self._due, self._refused, self._excused):
            steps.intersection_update(window)
        for at in absent:
            self._steps[self._slot(at)], self._loads[self._slot(at)] = None, np.nan
        if not (missing := sorted(absent, reverse=True) + sorted(self._due - absent, reverse=True)):
            return False
        deadline = time.monotonic() + self._patience_s
        try:
            while missing and time.monotonic() < deadline:
                del missing[: self._fetch_first(missing, capacities)]
        except Exception as error:
            cause = str(error) if isinstance(error, TelemetryError) else f"could not be read: {error!r}"
            self.problem = f"{cause} (for the history)"
        if not missing and not self._refused:
            self.problem, self._steps_in_an_answer = None, _MOST_STEPS
        self._summarise()
        return True

    def _fetch_first(self, missing: list[int], capacities: Mapping[str, Capacity]) -> int:
        """Return how many of the steps are done with."""
        most = max(1, min(self._steps_in_an_answer, _MOST_SAMPLES_IN_AN_ANSWER // len(capacities)))
        run = [at for back, at in enumerate(missing[:most]) if at == missing[0] - back * self._step]
        allowed, self._steps_in_an_answer = self._steps_in_an_answer, max(1, len(run) // 2)
        # After any failure the next answer is half as long: perhaps this was too much to ask.
        batch = self._source.fetch(run[-1] - self._step, run[0], self._step)
        if batch.problem in (None, self._usual_problem):
            self._steps_in_an_answer = allowed
            self._refused -= set(run)
            self._excused |= set(run if batch.problem else ())
        else:
            self.problem = f"{batch.problem} (for the history)"
            if len(run) > 1:
                return 0
            self._refused |= set(run)
        self._due -= set(run)
        self._store(run, batch, capacities)
        return len(run)

    def _slot(self, at: int) -> int:
        return at // self._step % self._count

    def _make_room(self, targets: Mapping[str, Capacity]) -> bool:
        """Returns whether any was needed."""
        for target in targets:
            self._rows.setdefault(target, len(self._rows))
        if more := len(self._rows) - self._loads.shape[1]:
            self._loads = np.pad(self._loads, [(0, 0), (0, more), (0, 0)], constant_values=np.nan)
        return bool(more)

    def _store(self, run: list[int], batch: Batch, capacities: Mapping[str, Capacity]) -> None:
        loads = np.full((len(run), len(self._rows), len(RESOURCES)), np.nan)
        for sample in batch.samples:
            back = int((run[0] - sample.time) // self._step)
            if sample.host in capacities and 0 <= back < len(run):
                loads[back, self._rows[sample.host]] = loads_of(sample, capacities[sample.host])
        impossible, targets = loads == IMPOSSIBLE, list(self._rows)
        for back, row, resource in np.argwhere(impossible).tolist():
            self._doubts.impossible(targets[row], RESOURCES[resource], run[back])
        loads[impossible] = np.nan
        # A host is never more than full, so one high sample cannot count for many.
        for at, values in zip(run, np.minimum(loads, 1), strict=True):
            self._steps[self._slot(at)], self._loads[self._slot(at)] = at, values

    def _summarise(self) -> None:
        self._mean, self._peak = np.full((2, len(self._rows) + 1, len(RESOURCES)), np.nan)
        for first in range(0, len(self._rows), 256):  # a block at a time, to keep the copies small
            loads = self._loads[:, first : first + 256].astype(np.float32)
            rows, count = slice(first, first + loads.shape[1]), (loads >= 0).sum(axis=0)
            self._mean[rows] = np.fmax(loads, 0).sum(axis=0, dtype=float) / np.where(count, count, np.nan)
            self._peak[rows] = np.fmax.reduce(loads)
