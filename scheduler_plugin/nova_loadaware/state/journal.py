"""The moves that this machine's rebalancer asked for, each written down before Nova is asked."""

import dataclasses
import json
from pathlib import Path
from typing import Literal

from nova_loadaware.state.database import Database

Result = Literal["planned", "under way", "moved", "failed", "not begun"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS moves (time, instance TEXT, entry TEXT, PRIMARY KEY (time, instance));
CREATE INDEX IF NOT EXISTS moves_by_instance ON moves (instance)
"""
_MOST_KEPT = 20_000


@dataclasses.dataclass(frozen=True)
class Entry:
    time: float
    instance: str
    name: str
    source: str
    target: str
    resource: str  # the one of HINTS that most threatens the source
    level: float  # the source's expected load of that, as a share of its capacity
    swing: float  # its standard deviation
    gain: float  # the fall in the two hosts' risk, less the cost of the copy
    copy_s: float
    result: Result = "planned"
    cause: str = ""  # of a failure
    is_restored: bool = False  # Nova marked the VM ERROR for the failure, and that has been undone


class Journal:
    """Raises StorageError."""

    def __init__(self, folder: Path, *, mend: bool = False) -> None:
        self.path = folder / "moves-1.sqlite"
        self._database = Database(self.path, _SCHEMA, mend=mend)

    def write(self, entry: Entry) -> None:
        """In place of what was written of the same move before."""
        with self._database.writing() as db:
            row = entry.time, entry.instance, json.dumps(dataclasses.asdict(entry))
            db.execute("REPLACE INTO moves VALUES (?, ?, ?)", row)
            newest = "SELECT time FROM moves ORDER BY time DESC LIMIT 1 OFFSET ?"
            db.execute(f"DELETE FROM moves WHERE time <= ({newest})", (_MOST_KEPT,))

    def since(self, time: float) -> list[Entry]:
        return self._read("time >= ?", time)

    def of(self, instance: str) -> list[Entry]:
        return self._read("instance = ?", instance)

    def _read(self, condition: str, value: object) -> list[Entry]:
        if not self.path.exists():
            return []
        with self._database.reading() as db:
            rows = db.execute(f"SELECT entry FROM moves WHERE {condition} ORDER BY time", (value,)).fetchall()
        return [Entry(**json.loads(entry)) for (entry,) in rows]
