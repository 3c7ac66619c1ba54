"""Which VMs arrived where and when, shared by the scheduler workers of one machine.

A weigher is never told which host won, so a request writes its best guess as a pick. The pick stands until
Placement shows the VM on some host, which replaces it, or until it expires.
"""

import contextlib
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from nova_loadaware.arithmetic.roster import KIND, key
from nova_loadaware.hints import HINTS, Vm
from nova_loadaware.options import Settings
from nova_loadaware.state import bookings
from nova_loadaware.state.bookings import LONG_AGO, ROW, SCHEMA, VALUES
from nova_loadaware.state.database import Database, Memory, StorageError

Result = TypeVar("Result")

# Hints fade evenly from a VM's placement until ?1, so a host's older VMs add up to one that was placed at ?2.
_FADED = ", ".join(f"sum(max({hint}, 0) * (since - ?1) / (?2 - ?1))" for hint in HINTS)
_OLD_VMS_AS_ONE = f"""
SELECT provider, ?2, 0, 0, {_FADED} FROM vms
WHERE since > ?1 AND since <= ?2 AND coalesce({", ".join(HINTS)}) IS NOT NULL GROUP BY provider
"""
_KIND_KEPT_S = 3600  # by when a VM has booted, and is in the roster
_UNEQUAL_CLOCKS_S = 5  # by which another worker's time may be ahead


class Arrivals(NamedTuple):
    providers: Sequence[str]
    provider: np.ndarray  # each VM's place in `providers`
    values: np.ndarray  # a row for each VM: when it was placed, and then the fields of Vm

    @classmethod
    def of(cls, rows: Sequence[tuple]) -> "Arrivals":
        numbers: dict[str, int] = {}
        provider = np.array([numbers.setdefault(row[0], len(numbers)) for row in rows], dtype=int)
        try:
            values = np.array([row[1:] for row in rows], dtype=float).reshape(len(rows), 1 + len(Vm._fields))
        except ValueError as error:
            raise sqlite3.DataError(error) from None
        return cls(list(numbers), provider, values)


class Turn:
    """One request's exclusive use of the ledger."""

    def __init__(self, connection: sqlite3.Connection, arrivals: Sequence[Arrivals], now: float) -> None:
        self._connection, self._now = connection, now
        self.arrivals = arrivals
        problems = connection.execute("SELECT problem FROM passes").fetchone()
        self.placement_problem: str | None = problems and problems[0]

    def pick(self, instance: str, provider: str, vm: Vm) -> None:
        self._connection.execute(
            f"REPLACE INTO picks VALUES ({VALUES})", (instance, provider, self._now, *vm)
        )

    def note_kind(self, instance: str, kind: Sequence[int]) -> None:
        self._connection.execute(
            "REPLACE INTO kinds VALUES (?, ?, ?, ?, ?)", (key(instance), self._now, *kind)
        )


class Ledger:
    """While its file cannot be had, and without a `folder`, each worker keeps one of its own in memory."""

    def __init__(self, folder: Path | None, settings: Settings) -> None:
        self._database = Database(folder / "ledger-1.sqlite", SCHEMA, mend=True) if folder else None
        self._memory = Memory(SCHEMA)
        self._settings = settings
        self._settled = LONG_AGO, Arrivals.of([])
        self.reserved: Mapping[str, tuple[float, float]] = {}  # each provider's vCPUs and RAM

    @property
    def _store(self) -> Database | Memory:
        return self._database if self._database and not self._database.resting else self._memory

    def persistently(self, work: Callable[[], Result]) -> Result:
        """Should the file fail, do the work again: on the file that replaces it, or else in memory."""
        for _ in ("the file", "a new file"):
            with contextlib.suppress(StorageError):
                return work()
        return work()

    def take_problem(self) -> str | None:
        return self._database.take_problem() if self._database else None

    @contextlib.contextmanager
    def turn(self, now: float, replacing: str | None) -> Iterator[Turn]:
        """`replacing` is the instance to be placed, whose pick from an earlier attempt no longer counts."""
        until, settled = self._settled
        with self._store.writing() as db:
            expired = now - self._settings.pick_timeout
            db.execute("DELETE FROM picks WHERE instance = ?", (replacing,))
            rows = db.execute(
                f"SELECT {ROW} FROM vms WHERE since > ? UNION ALL SELECT {ROW} FROM picks WHERE since > ?",
                (max(until, self._young(now)), expired),
            ).fetchall()
            yield Turn(db, (settled, Arrivals.of(rows)), now)

    def reload(self, now: float) -> None:
        """Keep the older arrivals in memory, so that a request has only the newest to read."""
        until, young, oldest = now - self._settings.pick_timeout, self._young(now), self._oldest(now)
        with self._store.reading() as db:
            rows = db.execute(
                f"SELECT {ROW} FROM vms WHERE since > ? AND since <= ?", (young, until)
            ).fetchall()
            rows += db.execute(_OLD_VMS_AS_ONE, (oldest, young)).fetchall()
            self._settled = until, Arrivals.of(rows)
            alike: dict[tuple, tuple] = {}  # a request reads one pair faster than a thousand equal ones
            read = {
                row[0]: alike.setdefault(row[1:], row[1:]) for row in db.execute("SELECT * FROM reserved")
            }
            # A ledger that has just been begun anew does not have them yet.
            self.reserved = {**self.reserved, **read}

    def _young(self, now: float) -> float:
        """Of a VM that was placed before this, only the hints still count."""
        settings = self._settings
        return now - max(
            settings.history_window, settings.max_sample_age + settings.rate_window + settings.vm_warmup
        )

    def _oldest(self, now: float) -> float:
        return min(self._young(now), now - self._settings.hint_lifetime)

    def begin_pass(self, now: float) -> float | None:
        """Return when Placement was last read, or None if another worker has only just begun to read it."""
        with self._store.writing() as db:
            began_at, read_at, problem = db.execute(
                "SELECT began_at, read_at, problem FROM passes"
            ).fetchone() or (LONG_AGO, LONG_AGO, None)
            if 0 <= now - began_at < self._settings.refresh_interval:
                return None
            db.execute("REPLACE INTO passes VALUES (1, ?, ?, ?)", (now, read_at, problem))
            # After the clock was set back, these would stay new until it had caught up.
            for table, time in (("picks", "since"), ("vms", "since"), ("providers", "read_at")):
                db.execute(f"UPDATE {table} SET {time} = ? WHERE {time} > ?", (now, now + _UNEQUAL_CLOCKS_S))
        return min(read_at, now)

    def end_pass(self, began_at: float, problem: str | None) -> None:
        with self._store.writing() as db:
            db.execute("UPDATE passes SET problem = ?", (problem,))
            if not problem:
                db.execute("UPDATE passes SET read_at = ?", (began_at,))
            db.execute("DELETE FROM picks WHERE since <= ?", (began_at - self._settings.pick_timeout,))
            kept_s = _KIND_KEPT_S + 2 * self._settings.guest_interval
            db.execute("DELETE FROM kinds WHERE abs(? - since) > ?", (began_at, kept_s))
            bookings.settle_migrations(db, began_at)

    def kinds(self) -> np.ndarray:
        """Of the VMs that were requested lately."""
        with self._store.reading() as db:
            rows = db.execute("SELECT key, flavor, project, image FROM kinds").fetchall()
        return np.array([(row[0], row[1:]) for row in rows], KIND)

    def generations(self) -> dict[str, int]:
        with self._store.reading() as db:
            return dict(db.execute("SELECT provider, generation FROM providers"))

    def longest_unread(self, now: float, most: int) -> list[str]:
        """Among providers with a VM that still counts."""
        query = """SELECT provider FROM providers WHERE provider IN (SELECT provider FROM vms WHERE since > ?)
            ORDER BY read_at, provider LIMIT ?"""
        with self._store.reading() as db:
            return [provider for (provider,) in db.execute(query, (self._oldest(now), most))]

    def picked(self) -> set[str]:
        """The providers that VMs are expected on."""
        with self._store.reading() as db:
            return {provider for (provider,) in db.execute("SELECT provider FROM picks")}

    def reconcile(
        self, provider: str, generation: int, vms: Mapping[str, Vm], arrived: float, now: float
    ) -> None:
        """Make the provider hold just `vms`. `arrived` dates those that no worker here picked."""
        with self._store.writing() as db:
            bookings.book(db, provider, vms, arrived, now)
            db.execute("REPLACE INTO providers VALUES (?, ?, ?)", (provider, generation, now))

    def reserving(self) -> set[str]:
        """The providers of which it is known what they reserve."""
        with self._store.reading() as db:
            return {provider for (provider,) in db.execute("SELECT provider FROM reserved")}

    def reserve(self, provider: str, vcpus: float, ram: float) -> None:
        with self._store.writing() as db:
            db.execute("REPLACE INTO reserved VALUES (?, ?, ?)", (provider, vcpus, ram))

    def forget(self, providers: Sequence[str]) -> None:
        with self._store.writing() as db:
            for table in ("vms", "former", "providers", "reserved"):
                db.executemany(f"DELETE FROM {table} WHERE provider = ?", [(each,) for each in providers])
