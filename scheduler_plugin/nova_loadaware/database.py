"""A SQLite file that the scheduler workers of one machine share."""

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from nova_loadaware.native import threading

_LOCK_TIMEOUT_S = 2


class StorageError(Exception):
    """Names the file and the cause."""


class Database:
    """Opens nothing until it is used, so that no connection crosses Nova's fork. No path means memory."""

    def __init__(self, path: Path | None, schema: str) -> None:
        self.path = path
        self._schema = schema
        self._thread = threading.local()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            yield self._connection()
        except (sqlite3.Error, OSError) as error:
            self._thread.pid = None  # so that a file which was repaired or removed is opened anew
            raise StorageError(f"{self.path} cannot be used: {error}") from error

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Excludes every other writer. Green threads share a connection, so never log or sleep inside."""
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _connection(self) -> sqlite3.Connection:
        if getattr(self._thread, "pid", None) != os.getpid():
            self._thread.connection = self._open()
            self._thread.pid = os.getpid()
        return self._thread.connection

    def _open(self) -> sqlite3.Connection:
        if self.path:
            self.path.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
        with self._alone():
            connection = sqlite3.connect(
                self.path or ":memory:", timeout=_LOCK_TIMEOUT_S, isolation_level=None
            )
            # With a write-ahead log, readers wait for nobody and a commit does not wait for the disk.
            connection.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {self._schema}")
        return connection

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        """SQLite does not wait for a lock while it switches a new file's journal, so workers take turns."""
        if not self.path:
            yield
            return
        with self.path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
