"""The roster of measured VMs, in a file that the processes of one machine share. Losing it loses no load."""

import contextlib
import fcntl
import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from nova_loadaware.arithmetic.roster import Roster


class Stored(NamedTuple):
    roster: Roster = Roster()
    asked: float = -math.inf  # the last step that was asked for, with or without an answer
    problem: str = ""


class RosterFile:
    """Never raises: without the file, each process reads for itself."""

    def __init__(self, folder: Path, manner: Literal["try", "wait", "read"] = "try") -> None:
        """One that only reads changes nothing in the folder. The others try or wait for their turn."""
        self.path, self._read_only = folder / "guests-1.npz", manner == "read"
        self._locking = fcntl.LOCK_EX | fcntl.LOCK_NB * (manner == "try")

    @contextlib.contextmanager
    def held(self) -> Iterator[bool]:
        """False while another process holds it."""
        with contextlib.ExitStack() as stack:
            is_free = True
            try:
                if not self._read_only:
                    self.path.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
                    lock = stack.enter_context(self.path.with_suffix(".lock").open("a"))
                    fcntl.flock(lock, self._locking)
            except OSError as error:
                is_free = not isinstance(error, BlockingIOError)
            yield is_free

    def read(self) -> Stored:
        try:
            with self.path.open("rb") as file, np.load(file) as found:
                roster = Roster(float(found["time"]), *(found[field] for field in Roster._fields[1:]))
                return Stored(roster, float(found["asked"]), str(found["problem"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return Stored()

    def write(self, stored: Stored) -> None:
        if self._read_only:
            return
        partial = self.path.with_suffix(".partial.npz")
        with contextlib.suppress(OSError):
            try:
                np.savez(partial, **stored.roster._asdict(), asked=stored.asked, problem=stored.problem)
                partial.replace(self.path)
            finally:
                partial.unlink(missing_ok=True)
