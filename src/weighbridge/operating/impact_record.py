"""What the schedulers kept, and what impact.json holds, from which alone the page is made."""

from typing import Literal

from pydantic import BaseModel, Field

from weighbridge.report.intervals import Difference

MANIFEST = "impact.json"
Mode = Literal["by_load", "shadow"]


class Decision(BaseModel):
    time: float
    instance: str
    outcome: Literal["by_load", "shadow", "degraded", "opted_out"]
    by_load: str
    by_load_node: str
    novas: str
    novas_node: str
    mean: list[float] | None = Field(default=None, min_length=5, max_length=5)
    seen: float = 0

    @property
    def differs(self) -> bool:
        return (self.by_load, self.by_load_node) != (self.novas, self.novas_node)


class Move(BaseModel):
    time: float
    instance: str
    result: str


class Kept(BaseModel):
    """By one machine, as nova_loadaware.decisions prints it."""

    format: Literal[1]
    complete_since: float
    decisions: list[Decision]
    moves: list[Move]


class Fared(BaseModel):
    """The busiest of a host's CPU, disk and network after a decision: means over decisions."""

    decisions: int
    by_load_pct: float
    novas_pct: float
    by_load_overloaded_pct: float
    novas_overloaded_pct: float
    difference: Difference  # of load, over blocks of time


class Comparison(BaseModel):
    mode: Mode
    observed: Fared
    without_the_vm: Fared | None  # estimated, for the VMs that were measured


class Period(BaseModel):
    start: float
    end: float
    overloaded_host_time_pct: float | None
    mean_cpu_pct: float | None
    measured_host_time_pct: float
    decisions: dict[str, int]  # by outcome


class Impact(BaseModel):
    format: Literal[1] = 1
    measured_on: str
    since: float
    until: float
    split: float | None
    threshold: float
    after_s: float
    hosts: int
    decisions: dict[str, int]  # by outcome
    differing: dict[str, int]  # likewise
    moves: dict[str, int]  # by result
    comparisons: list[Comparison]
    periods: list[Period]
    timeline: list[tuple[float, float | None]]  # the per cent of hosts that were overloaded
    warnings: list[str]
