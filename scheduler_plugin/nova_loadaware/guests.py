"""Keeps the roster of measured VMs up to date. Of the processes that share a folder, one reads for all."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np

from nova_loadaware.arithmetic import roster
from nova_loadaware.arithmetic.lessons import Kinds, Turnover
from nova_loadaware.arithmetic.loads import last_step_before
from nova_loadaware.arithmetic.roster import Reading, Roster
from nova_loadaware.options import Settings
from nova_loadaware.samples import SlowAnswerError, TelemetryError
from nova_loadaware.state.roster_file import RosterFile, Stored
from nova_loadaware.telemetry.names import Directory


class GuestSource(Protocol):
    most_readings: int  # that may be asked for at once, to catch up
    oldest: float  # before which it has nothing

    def read(self, at: int) -> Reading:
        """Raises TelemetryError."""


class Lessons:
    """All that a request reads of the roster."""

    def __init__(self, stored: Stored, window_s: float) -> None:
        # Hosts' histories move on, even while the exporter is silent.
        self._roster, self._window = stored.roster, (stored.asked, window_s)
        self._turnover: tuple[Directory, Turnover] | None = None

    @functools.cached_property
    def kinds(self) -> Kinds:
        return Kinds(self._roster)

    def turnover(self, directory: Directory) -> Turnover | None:
        """With the rows of a snapshot that has this directory."""
        if not self._roster.vms.size:
            return None
        if not (kept := self._turnover) or kept[0] is not directory:
            hosts = np.array([*map(roster.key, directory.nodenames), roster.NONE])
            kept = self._turnover = directory, Turnover.of(self._roster, hosts, *self._window)
        return kept[1]


class Guests:
    """One caller refreshes; any number read `roster` and `lessons`, which are replaced whole."""

    def __init__(self, source: GuestSource, settings: Settings, file: RosterFile | None = None) -> None:
        self._source, self._settings, self._file = source, settings, file
        self._stored = Stored()
        self.lessons = Lessons(self._stored, settings.history_window)

    @property
    def roster(self) -> Roster:
        return self._stored.roster

    @property
    def has_asked(self) -> bool:
        return self._stored.asked > -np.inf

    @property
    def problem(self) -> str | None:
        """What went wrong in the last reading. It follows the source's name."""
        return self._stored.problem or None

    def refresh(self, now: float, kinds: Callable[[], np.ndarray] | None = None) -> None:
        """Never raises. `kinds` gives those of the VMs that were requested lately."""
        if not (step := self._settings.guest_interval):
            return
        until = last_step_before(now - self._settings.sample_delay, step)
        if until == self._stored.asked:
            return
        with self._turn() as stored:
            if stored is None:
                return
            # Another worker's clock may be a little ahead, but one that was set back must not wait.
            if not 0 <= stored.asked - until <= step:
                stored = self._advance(stored, until, step, kinds)
                if self._file:
                    self._file.write(stored)
        self._stored, self.lessons = stored, Lessons(stored, self._settings.history_window)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Stored | None]:
        """The latest that any process has read, or None while another is reading."""
        if not self._file:
            yield self._stored
            return
        with self._file.held() as is_free:
            shared = self._file.read() if is_free else None
            # A file that cannot be written falls behind.
            yield shared and max(shared, self._stored, key=lambda each: each.asked)

    def _advance(
        self, stored: Stored, until: int, step: int, kinds: Callable[[], np.ndarray] | None
    ) -> Stored:
        """No step is asked for twice, so that a failing source gets no more queries than a sound one."""
        missed = int(
            np.clip((until - max(stored.asked, self._source.oldest)) / step, 1, self._source.most_readings)
        )
        known, problem = stored.roster, ""
        for at in range(until - (missed - 1) * step, until + 1, step):
            try:
                known = roster.advanced(known, self._source.read(at), at, step, self._settings.history_window)
                problem = ""
            except Exception as error:
                problem = str(error) if isinstance(error, TelemetryError) else f"could not be read: {error!r}"
                if isinstance(error, SlowAnswerError):
                    break
        with contextlib.suppress(Exception):  # the ledger's troubles are logged where it is written
            known = roster.with_kinds(known, kinds()) if kinds else known
        return Stored(known, until, problem)
