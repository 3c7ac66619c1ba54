"""What a telemetry source hands up."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Sample(NamedTuple):
    """One measurement of one host. None, NaN and infinity all mean "not measured"."""

    host: str  # as the source names it
    time: float  # when the host was measured, in seconds; not when the source was asked
    cpu: float | None = None  # busy share of all cores
    ram: float | None = None  # share that is not available
    disk_mbyte_s: float | None = None  # reads plus writes
    disk_iops: float | None = None  # reads plus writes
    disk_busy: float | None = None  # share of time
    net_mbit_s: float | None = None  # the busier direction
    net_link: float | None = None  # the busier direction, as a share of link speed
    nodename: str | None = None  # what the host calls itself


class Batch(NamedTuple):
    samples: Sequence[Sample]  # oldest first for each host
    problem: str | None = None  # why a part is missing; worded as a TelemetryError is


class TelemetryError(Exception):
    """The source gave nothing. The message follows its name in the log: "refused the login"."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """How the log refers to this source. Never holds a secret."""

    def fetch(self, after: float, until: float, step: int) -> Batch:
        """Return the samples of the steps in (after, until]; both are multiples of `step`."""
