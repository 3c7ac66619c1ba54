"""Keeps a source's recent samples, and turns them into snapshots. Has no thread of its own."""

import dataclasses
import math
import time
from collections.abc import Callable

from nova_loadaware.arithmetic.loads import Capacity, last_step_before
from nova_loadaware.options import EVERY_HOST, Settings
from nova_loadaware.samples import HardwareSource, Sample, SlowAnswerError, Source, TelemetryError
from nova_loadaware.telemetry.doubts import Doubts
from nova_loadaware.telemetry.hardware import Inspector
from nova_loadaware.telemetry.history import History
from nova_loadaware.telemetry.names import Directory
from nova_loadaware.telemetry.snapshot import Snapshot, summarise


class Monitor:
    """One caller refreshes; any number read `snapshot`, which is replaced whole and never changed."""

    def __init__(self, source: Source, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self.source = source
        self.settings = settings
        self.clock = clock
        self.snapshot = Snapshot.of(None, Directory({}), [], "has not been asked yet")
        self.doubts = Doubts()
        self.inspector = Inspector(source, self.doubts) if isinstance(source, HardwareSource) else None
        # How requests have named each hypervisor, which says more than Placement's name for it does.
        self.known_as: dict[str, tuple[str, str, object]] = {}
        self._recent: dict[str, list[Sample]] = {}
        self._capacities: dict[str, Capacity] = {}
        self._history: History | None = None
        self._too_slow = False

    def keep_history(self) -> None:
        """From now on, snapshots also have each host's mean and peak over the history window."""
        if not self._history:
            history = History(self.source, self.settings, self.doubts)
            self._advance_history(history)
            self._history = history  # only now, as the refreshing thread may be running

    def refresh(self, until: int | None = None) -> None:
        """Fetch the steps that are new, if any. A failure leaves the old samples, and its cause, in place.

        Give a logged snapshot's time as `until` to rebuild that snapshot.
        """
        try:
            if until is None:
                settled = self.clock() - self.settings.sample_delay
                until = last_step_before(settled, self.settings.sample_interval)
            latest = self.snapshot if until == self.snapshot.time else self._advance(until)
            if self._history:
                self._advance_history(self._history, latest)
            else:
                self.snapshot = latest
        except TelemetryError as error:
            self._too_slow = isinstance(error, SlowAnswerError)
            self.snapshot = dataclasses.replace(self.snapshot, problem=str(error))
        except Exception as error:
            self.snapshot = dataclasses.replace(self.snapshot, problem=f"could not be read: {error!r}")

    def _advance(self, until: int) -> Snapshot:
        step, max_age = self.settings.sample_interval, self.settings.max_sample_age
        after = until - math.ceil(max_age / step) * step
        kept, previous = {}, self.snapshot.time
        if previous is not None and after < previous < until:  # else a gap, or time ran back
            after, kept = previous, self._recent
        # Or the gap would grow with each failure, and no answer would ever come in time.
        batch = self.source.fetch(until - step if self._too_slow else after, until, step)
        self._too_slow = False
        for host in batch.untimely:
            self.doubts.impossible(host, "scrape time", until)

        cutoff = until - max_age
        recent = {host: fresh for host, old in kept.items() if (fresh := [s for s in old if s.time > cutoff])}
        for sample in batch.samples:
            if cutoff < sample.time <= until:
                recent.setdefault(sample.host, []).append(sample)

        directory, capacities = self.snapshot.directory, self._capacities
        nodenames = {host: samples[-1].nodename for host, samples in recent.items()}
        if nodenames != directory.nodenames:
            directory = Directory(nodenames)
            capacities = declared_capacities(self.settings, directory)
        summaries = [summarise(recent[each], capacities[each], self.doubts) for each in directory.nodenames]
        self._recent, self._capacities = recent, capacities
        insides = self.inspector.inspect(until, list(directory.nodenames)) if self.inspector else None
        return dataclasses.replace(Snapshot.of(until, directory, summaries, batch.problem), insides=insides)

    def _advance_history(self, history: History, latest: Snapshot | None = None) -> None:
        latest = latest or self.snapshot
        if latest.time is None:
            return
        changed = history.advance(latest.time, self._capacities, latest.problem)
        if changed or latest is not self.snapshot:
            mean, peak = history.mean_and_peak(list(latest.hosts))
            self.snapshot = dataclasses.replace(latest, mean=mean, peak=peak, history_problem=history.problem)


def declared_capacities(settings: Settings, directory: Directory) -> dict[str, Capacity]:
    declared: dict[str, dict[str, float]] = {target: {} for target in directory.nodenames}
    for option in Capacity._fields:
        stated = dict(getattr(settings, option))
        usual = stated.pop(EVERY_HOST, None)
        matches = [(directory.find(host), value) for host, value in stated.items()]
        for match, value in sorted(matches, key=lambda pair: pair[0].rank):
            if len(match.targets) == 1:
                declared[match.targets[0]].setdefault(option, value)
        for values in declared.values():
            values.setdefault(option, usual)
    return {target: Capacity(**values) for target, values in declared.items()}
