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
"""
_ROW_OVERHEAD = 256
_PAGE_SIZE = 16_384  # each page is a write of its own, and a decision among 1,000 hosts has 150 kB


class Record(NamedTuple):
    instance: str
    facts: dict[str, Any]  # JSON
    arrays: dict[str, np.ndarray]  # each has a row for each candidate


class Records:
    def __init__(self, folder: Path, most_mb: float | None = None) -> None:
        """Only a scheduler gives `most_mb`, adds records, and may set a damaged file aside."""
        self.path = folder / "decisions-1.sqlite"
        self._database = Database(self.path, _SCHEMA, mend=most_mb is not None, page_size=_PAGE_SIZE)
        self._most_bytes = (most_mb or math.inf) * 1e6

    def add(self, record: Record) -> None:
        """The oldest records make way."""
        layout = {name: (array.dtype.str, array.shape) for name, array in record.arrays.items()}
        facts = json.dumps([record.facts, layout])
        numbers = b"".join(array.tobytes() for array in record.arrays.values())
        with self._database.writing() as db:
            (until,) = db.execute("SELECT coalesce(max(until), 0) FROM decisions").fetchone()
            until += len(facts) + len(numbers) + _ROW_OVERHEAD
            db.execute("DELETE FROM decisions WHERE until <= ?", (until - self._most_bytes,))
            db.execute("INSERT INTO decisions VALUES (?, ?, ?, ?)", (until, record.instance, facts, numbers))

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
