"""What a running load gets done, from the reports that it prints."""

import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator

from weighbridge.errors import WeighbridgeError
from weighbridge.user_model import UserModel
from weighbridge.workloads.parsers import Measurement

_AMOUNT = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


class Progress(UserModel):
    """A line that matches says how much was done since the last: its groups' sum, times `scale`."""

    unit: str = Field(min_length=1)
    pattern: str = r"^done (\S+)$"
    scale: float = Field(default=1, gt=0)
    every_s: float = Field(default=1, gt=0)  # a load at work reports at least this often

    @field_validator("pattern")
    @classmethod
    def _has_a_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from error
        if not groups:
            raise ValueError("put brackets around the amount, as in 'sent ([0-9]+) mails'")
        return pattern

    def amount(self, line: str) -> float:
        found = re.search(self.pattern, line.strip())
        amounts = [group for group in found.groups() if group] if found else []
        if not all(map(_AMOUNT.fullmatch, amounts)):
            raise WeighbridgeError(f"its progress must be a number that is not negative, but is {line!r}")
        return self.scale * sum(map(float, amounts))


@dataclass(frozen=True)
class Mark:
    """How far a load's log had come."""

    offset: int  # the end of its last whole line
    written_at: float
    taken_at: float

    @classmethod
    def of(cls, log: Path) -> Self:
        stat = log.stat()
        return cls(log.read_bytes().rfind(b"\n", 0, stat.st_size) + 1, stat.st_mtime, time.monotonic())


def between(first: Mark, last: Mark, log: Path, progress: Progress) -> Measurement:
    lines = log.read_bytes()[first.offset : last.offset].decode(errors="replace").splitlines()
    done = sum(map(progress.amount, lines))
    # Timed from report to report: by the marks' clock, one report more or less is a tenth of a short window.
    # A load that has fallen silent is charged for its silence all the same.
    window_s = last.taken_at - first.taken_at
    seconds = max(last.written_at - first.written_at, window_s - progress.every_s, window_s / 2)
    return Measurement(
        unit=progress.unit, succeeded=round(done), failed=0, throughput=done and done / seconds, p95_ms=None
    )
