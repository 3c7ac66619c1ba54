"""Keeps a source's recent samples, and turns them into snapshots. Has no thread of its own."""

import dataclasses
import math
import time
from collections.abc import Callable
from types import MappingProxyType

from nova_loadaware.arithmetic import Capacity, last_step_before
from nova_loadaware.names import Directory
from nova_loadaware.options import Settings
from nova_loadaware.samples import Sample, Source, TelemetryError
from nova_loadaware.snapshot import Snapshot, summarise


class Monitor:
    """One caller refreshes; any number read `snapshot`, which is replaced whole and never changed."""

    def __init__(self, source: Source, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self.source = source
        self.settings = settings
        self.clock = clock
        self.snapshot = Snapshot(None, MappingProxyType({}), Directory({}), "has not been asked yet")
        self._history: dict[str, list[Sample]] = {}
        self._capacities: dict[str, Capacity] = {}

    def refresh(self, until: int | None = None) -> None:
        """Fetch the steps that are new, if any. A failure leaves the old samples, and its cause, in place.

        Give a logged snapshot's time as `until` to rebuild that snapshot.
        """
        try:
            if until is None:
                settled = self.clock() - self.settings.sample_delay
                until = last_step_before(settled, self.settings.sample_interval)
            if until != self.snapshot.time:
                self._advance(until)
        except TelemetryError as error:
            self.snapshot = dataclasses.replace(self.snapshot, problem=str(error))
        except Exception as error:
            self.snapshot = dataclasses.replace(self.snapshot, problem=f"could not be read: {error!r}")

    def _advance(self, until: int) -> None:
        step, max_age = self.settings.sample_interval, self.settings.max_sample_age
        after = until - math.ceil(max_age / step) * step
        kept = {}
        if (
            self.snapshot.time is not None and after < self.snapshot.time < until
        ):  # else a gap, or time ran back
            after, kept = self.snapshot.time, self._history
        batch = self.source.fetch(after, until)

        cutoff = until - max_age
        history = {
            host: recent for host, old in kept.items() if (recent := [s for s in old if s.time > cutoff])
        }
        for sample in batch.samples:
            if cutoff < sample.time <= until:
                history.setdefault(sample.host, []).append(sample)

        directory, capacities = self.snapshot.directory, self._capacities
        nodenames = {host: samples[-1].nodename for host, samples in history.items()}
        if nodenames != directory.nodenames:
            directory = Directory(nodenames)
            capacities = _declared_capacities(self.settings, directory)
        hosts = {host: summarise(samples, capacities[host]) for host, samples in history.items()}
        self._history, self._capacities = history, capacities
        self.snapshot = Snapshot(until, MappingProxyType(hosts), directory, batch.problem)


def _declared_capacities(settings: Settings, directory: Directory) -> dict[str, Capacity]:
    declared: dict[str, dict[str, float]] = {target: {} for target in directory.nodenames}
    for option in Capacity._fields:
        matches = [(directory.find(host), value) for host, value in getattr(settings, option).items()]
        for match, value in sorted(matches, key=lambda pair: pair[0].rank):
            if len(match.targets) == 1:
                declared[match.targets[0]].setdefault(option, value)
    return {target: Capacity(**values) for target, values in declared.items()}
