"""The latest decisions of one machine's scheduler workers, in a file of bounded size."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nova_loadaware.state.database import Database

# `until` is how many bytes had ever been written once the row was.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS decisions (until INTEGER PRIMARY KEY, instance TEXT, facts TEXT, numbers BLOB);
CREATE INDEX IF NOT EXISTS decisions_by_instance ON decisions (instance);
CREATE TABLE IF NOT EXISTS outcomes (time, instance, outcome, by_load, by_load_node, novas, novas_node)
"""
OUTCOMES = ("by_load", "shadow", "degraded", "opted_out")
_OUTCOMES_PER_MB = 1000  # they are small, and outlast the records by far
_ROW_OVERHEAD = 256
_PAGE_SIZE = 16_384  # each page is a write of its own, and a decision among 1,000 hosts has 150 kB


class Record(NamedTuple):
    instance: str
    facts: dict[str, Any]  # JSON
    arrays: dict[str, np.ndarray]  # each has a row for each candidate


class Outcome(NamedTuple):
    time: float
    instance: str
    outcome: str  # one of OUTCOMES
    by_load: str  # the host that was best with the plugin's points, and its hypervisor
    by_load_node: str
    novas: str  # the one that was best without them
    novas_node: str

    @property
    def differs(self) -> bool:
        return (self.by_load, self.by_load_node) != (self.novas, self.novas_node)


class Records:
    def __init__(self, folder: Path, most_mb: float | None = None) -> None:
        """Only a scheduler gives `most_mb`, adds records, and may set a damaged file aside."""
        self.path = folder / "decisions-1.sqlite"
        self._database = Database(self.path, _SCHEMA, mend=most_mb is not None, page_size=_PAGE_SIZE)
        self._most_bytes = (most_mb or math.inf) * 1e6

    def add(self, record: Record, outcome: Outcome | None = None) -> None:
        """The oldest records make way."""
        layout = {name: (array.dtype.str, array.shape) for name, array in record.arrays.items()}
        facts = json.dumps([record.facts, layout])
        numbers = b"".join(array.tobytes() for array in record.arrays.values())
        with self._database.writing() as db:
            (until,) = db.execute("SELECT coalesce(max(until), 0) FROM decisions").fetchone()
            until += len(facts) + len(numbers) + _ROW_OVERHEAD
            db.execute("DELETE FROM decisions WHERE until <= ?", (until - self._most_bytes,))
            db.execute("INSERT INTO decisions VALUES (?, ?, ?, ?)", (until, record.instance, facts, numbers))
            if outcome:
                row = db.execute("INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", outcome).lastrowid or 0
                db.execute(
                    "DELETE FROM outcomes WHERE rowid <= ?",
                    (row - self._most_bytes / 1e6 * _OUTCOMES_PER_MB,),
                )

    def outcomes(self, since: float) -> tuple[list[Outcome], float]:
        """Also returns the time before which some are lost for having made way; 0 if none is."""
        if not self.path.exists():
            return [], 0
        with self._database.reading() as db:
            rows = db.execute("SELECT * FROM outcomes WHERE time >= ? ORDER BY rowid", (since,)).fetchall()
            first, time = db.execute("SELECT rowid, time FROM outcomes ORDER BY rowid").fetchone() or (1, 0)
        return [Outcome(*row) for row in rows], time if first > 1 else 0

    def latest(self, instance: str) -> Record | None:
        if not self.path.exists():
            return None
        query = "SELECT facts, numbers FROM decisions WHERE instance = ? ORDER BY until DESC LIMIT 1"
        with self._database.reading() as db:
            row = db.execute(query, (instance,)).fetchone()
        if row is None:
            return None
        (facts, layout), arrays, offset = json.loads(row[0]), {}, 0
        for name, (dtype, shape) in layout.items():
            arrays[name] = np.frombuffer(row[1], dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes
        return Record(instance, facts, arrays)
