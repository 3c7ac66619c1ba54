"""A SQLite file that the scheduler workers of one machine share. Its SQL must suit SQLite 3.26."""

import contextlib
import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from nova_loadaware.native import threading

_LOCK_TIMEOUT_S = 2
# Left to itself SQLite waits ever longer between tries, and so loses to each worker that has only just come.
_LOCK_TRY_S = 0.003
_REST_S = 30
_LOG_BYTES = 4_096_000
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StorageError(Exception):
    """Names the file and the cause."""


class Database:
    """Opens nothing until it is used, so that no connection crosses Nova's fork.

    After a failure it rests, and refuses at once, so that requests do not each wait for it. With `mend`, a
    damaged file is set aside and a new one is begun.
    """

    def __init__(self, path: Path, schema: str, *, mend: bool, page_size: int = 4096) -> None:
        self.path, self._mend = path, mend
        # With a write-ahead log, readers wait for nobody and a commit does not wait for the disk.
        self._opening = f"""PRAGMA page_size={page_size}; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL;
            PRAGMA wal_autocheckpoint={_LOG_BYTES // page_size}; {schema}"""
        self._thread = threading.local()
        # A worker's threads queue here, asleep, and not at the file, where they would time out.
        self._writer = threading.Lock()
        self._rests_until = 0.0
        self._problem: str | None = None

    @property
    def resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def take_problem(self) -> str | None:
        """One that has passed is handed out once."""
        problem = self._problem
        if not self.resting:
            self._problem = None
        return problem

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        if self.resting:
            raise StorageError(self._problem)
        try:
            yield self._connection()
        except (sqlite3.Error, OSError) as error:
            self._thread.pid = None
            if self._mend and _is_damage(error) and self._set_aside():
                self._problem = problem = f"{self.path} was damaged, and has been set aside: {error}"
            else:
                self._problem = problem = f"{self.path} cannot be used: {error}"
                self._rests_until = time.monotonic() + _REST_S
            raise StorageError(problem) from error

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Excludes every other writer. Green threads share the lock, so never log or sleep inside."""
        with self._writer, self.reading() as connection, connection:
            _patiently(connection, "BEGIN IMMEDIATE")
            yield connection

    def _connection(self) -> sqlite3.Connection:
        thread = self._thread
        # Another worker may have set the file aside, or an operator removed it.
        if getattr(thread, "pid", None) != os.getpid() or thread.inode != self._inode():
            self.path.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
            found = self._inode()  # before opening: a damaged file must not be taken for its successor
            thread.connection = sqlite3.connect(self.path, timeout=_LOCK_TIMEOUT_S, isolation_level=None)
            thread.inode = found or self._inode()
            for statement in self._opening.split(";"):
                _patiently(thread.connection, statement)
            thread.pid = os.getpid()
        return thread.connection

    def _inode(self) -> int | None:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def _set_aside(self) -> bool:
        try:
            with self.path.with_suffix(".lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if self._thread.inode == self._inode():  # or another worker has done it
                    for part in ("-wal", "-shm", ""):
                        with contextlib.suppress(FileNotFoundError):
                            Path(f"{self.path}{part}").rename(f"{self.path}.damaged{part}")
        except OSError:
            return False
        return True


class Memory:
    """As Database, for one process's threads."""

    def __init__(self, schema: str) -> None:
        self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._connection.executescript(schema)
        self._user = threading.Lock()

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._user, self._connection:
            self._connection.execute("BEGIN")
            yield self._connection

    reading = writing


def _patiently(connection: sqlite3.Connection, statement: str) -> None:
    """Also waits where SQLite itself would not, as when two workers switch a new file's journal."""
    deadline = time.monotonic() + _LOCK_TIMEOUT_S
    connection.execute(f"PRAGMA busy_timeout={_LOCK_TRY_S * 1000:.0f}")
    while True:
        try:
            connection.execute(statement)
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
    connection.execute(f"PRAGMA busy_timeout={_LOCK_TIMEOUT_S * 1000}")


def _is_damage(error: Exception) -> bool:
    return isinstance(error, sqlite3.DataError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE
