"""Which VMs arrived where and when, shared by the scheduler workers of one machine.

A weigher is never told which host won, so a request writes its best guess as a pick. The pick stands until
Placement shows the VM on some host, which replaces it, or until it expires.
"""

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from nova_loadaware.database import Database
from nova_loadaware.hints import HINTS, Vm
from nova_loadaware.options import Settings

_VM = ", ".join(("vcpus", "ram", *HINTS))
_ROW = f"provider, since, {_VM}"
_VALUES = ", ".join("?" * (5 + len(HINTS)))
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS picks (instance TEXT PRIMARY KEY, {_ROW});
CREATE TABLE IF NOT EXISTS vms (instance TEXT PRIMARY KEY, {_ROW});
CREATE INDEX IF NOT EXISTS vms_by_age ON vms (since);
CREATE INDEX IF NOT EXISTS vms_by_provider ON vms (provider);
CREATE TABLE IF NOT EXISTS providers (provider TEXT PRIMARY KEY, generation, read_at);
CREATE TABLE IF NOT EXISTS passes (only INTEGER PRIMARY KEY, began_at, read_at, problem);
"""
# Hints fade evenly from a VM's placement until ?1, so a host's older VMs add up to one that was placed at ?2.
_OLD_VMS_AS_ONE = f"""
SELECT provider, ?2, 0, 0, {", ".join(f"sum({hint} * (since - ?1) / (?2 - ?1))" for hint in HINTS)} FROM vms
WHERE since > ?1 AND since <= ?2 AND coalesce({", ".join(HINTS)}) IS NOT NULL GROUP BY provider
"""
LONG_AGO = -math.inf


class Arrivals(NamedTuple):
    providers: Sequence[str]
    provider: np.ndarray  # each VM's place in `providers`
    values: np.ndarray  # a row for each VM: when it was placed, and then the fields of Vm

    @classmethod
    def of(cls, rows: Sequence[tuple]) -> "Arrivals":
        numbers: dict[str, int] = {}
        provider = np.array([numbers.setdefault(row[0], len(numbers)) for row in rows], dtype=int)
        values = np.array([row[1:] for row in rows], dtype=float).reshape(len(rows), 1 + len(Vm._fields))
        return cls(list(numbers), provider, values)


class Turn:
    """One request's exclusive use of the ledger."""

    def __init__(self, connection: Connection, arrivals: Sequence[Arrivals], now: float) -> None:
        self._connection, self._now = connection, now
        self.arrivals = arrivals
        problems = connection.execute("SELECT problem FROM passes").fetchone()
        self.placement_problem: str | None = problems and problems[0]

    def pick(self, instance: str, provider: str, vm: Vm) -> None:
        self._connection.execute(
            f"REPLACE INTO picks VALUES ({_VALUES})", (instance, provider, self._now, *vm)
        )


class Ledger:
    def __init__(self, folder: Path | None, settings: Settings) -> None:
        self._database = Database(folder and folder / "ledger-1.sqlite", _SCHEMA)
        self._settings = settings
        self._settled = LONG_AGO, Arrivals.of([])

    @contextlib.contextmanager
    def turn(self, now: float, replacing: str | None) -> Iterator[Turn]:
        """`replacing` is the instance to be placed, whose pick from an earlier attempt no longer counts."""
        until, settled = self._settled
        with self._database.writing() as db:
            expired = now - self._settings.pick_timeout
            db.execute("DELETE FROM picks WHERE instance = ?", (replacing,))
            rows = db.execute(
                f"SELECT {_ROW} FROM vms WHERE since > ? UNION ALL SELECT {_ROW} FROM picks WHERE since > ?",
                (max(until, self._young(now)), expired),
            ).fetchall()
            yield Turn(db, (settled, Arrivals.of(rows)), now)

    def reload(self, now: float) -> None:
        """Keep the older arrivals in memory, so that a request has only the newest to read."""
        until, young, oldest = now - self._settings.pick_timeout, self._young(now), self._oldest(now)
        with self._database.reading() as db:
            rows = db.execute(
                f"SELECT {_ROW} FROM vms WHERE since > ? AND since <= ?", (young, until)
            ).fetchall()
            rows += db.execute(_OLD_VMS_AS_ONE, (oldest, young)).fetchall()
        self._settled = until, Arrivals.of(rows)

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
        with self._database.writing() as db:
            began_at, read_at = (
                db.execute("SELECT began_at, read_at FROM passes").fetchone() or (LONG_AGO,) * 2
            )
            if 0 <= now - began_at < self._settings.refresh_interval:
                return None
            db.execute(
                "INSERT INTO passes VALUES (1, ?1, ?2, NULL) ON CONFLICT DO UPDATE SET began_at = ?1",
                (now, read_at),
            )
        return min(read_at, now)

    def end_pass(self, began_at: float, problem: str | None) -> None:
        with self._database.writing() as db:
            db.execute(
                "UPDATE passes SET problem = ?1, read_at = iif(?1 IS NULL, ?2, read_at)", (problem, began_at)
            )
            db.execute("DELETE FROM picks WHERE since <= ?", (began_at - self._settings.pick_timeout,))

    def generations(self) -> dict[str, int]:
        with self._database.reading() as db:
            return dict(db.execute("SELECT provider, generation FROM providers"))

    def longest_unread(self, now: float, most: int) -> list[str]:
        """Among providers with a VM that still counts."""
        query = """SELECT provider FROM providers WHERE provider IN (SELECT provider FROM vms WHERE since > ?)
            ORDER BY read_at, provider LIMIT ?"""
        with self._database.reading() as db:
            return [provider for (provider,) in db.execute(query, (self._oldest(now), most))]

    def expected(self, provider: str) -> set[str]:
        """The instances that it would be no news to find on the provider."""
        query = "SELECT instance FROM vms WHERE provider = ? UNION SELECT instance FROM picks"
        with self._database.reading() as db:
            return {instance for (instance,) in db.execute(query, (provider,))}

    def reconcile(
        self, provider: str, generation: int, vms: Mapping[str, Vm], since: Mapping[str, float], now: float
    ) -> None:
        """Make the provider hold just `vms`. `since` dates those that no worker here picked."""
        with self._database.writing() as db:
            known = {row[0] for row in db.execute("SELECT instance FROM vms WHERE provider = ?", (provider,))}
            db.executemany("DELETE FROM vms WHERE instance = ?", [(gone,) for gone in known - vms.keys()])
            for instance in vms.keys() - known:
                picked = db.execute(
                    f"SELECT since, {_VM} FROM picks WHERE instance = ?", (instance,)
                ).fetchone()
                row = picked or (since.get(instance, LONG_AGO), *vms[instance])
                db.execute(f"REPLACE INTO vms VALUES ({_VALUES})", (instance, provider, *row))
                db.execute("DELETE FROM picks WHERE instance = ?", (instance,))
            db.execute("REPLACE INTO providers VALUES (?, ?, ?)", (provider, generation, now))

    def forget(self, providers: Sequence[str]) -> None:
        with self._database.writing() as db:
            for table in ("vms", "providers"):
                db.executemany(f"DELETE FROM {table} WHERE provider = ?", [(each,) for each in providers])
