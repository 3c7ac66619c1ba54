"""What an advice's folder holds in advice.json. Its page is made from this alone."""

from typing import Literal

from pydantic import BaseModel

from weighbridge.replay.results import Agreement
from weighbridge.report.intervals import Difference
from weighbridge.workloads.definition import Resource

MANIFEST = "advice.json"
Verdict = Literal["switch", "change nothing", "too little history"]
Reason = Literal[
    "gain", "few samples", "few VMs", "no overload", "refuses more", "heaps VMs", "unclear gain", "small gain"
]


class History(BaseModel):
    """One scenario, as far as the method needs it."""

    name: str
    cloud: str  # equal for scenarios of the same hosts
    hosts: int
    duration_s: float
    samples: int
    placed: int  # VMs for which a policy chooses the host
    placed_early: int  # those of the first half
    has_hints: bool
    is_recorded: bool  # from a cloud, whose hosts never show more than they can serve
    agreement: dict[Resource, Agreement]
    credit: str
    notes: list[str]
    warnings: list[str]


class Score(BaseModel):
    """Of a policy in one half of the history: the mean over repetitions, and over scenarios by host time."""

    overloaded_host_time_pct: float
    vm_time_on_overloaded_host_pct: float
    imbalance_pct: float
    refused: float
    moves_per_100_vm_days: float = 0


class Recommendation(BaseModel):
    policy: str
    options: dict[str, str]


class Advice(BaseModel):
    format: Literal[1] = 1
    measured_on: Literal["simulated"] = "simulated"
    verdict: Verdict
    reason: Reason
    recommendation: Recommendation | None = None
    policy_file: str = ""  # its text
    hosts_freed: int = 0
    hosts: int
    baseline: str
    threshold: float
    seed: int
    histories: list[History]
    tuning: dict[str, Score] = {}  # by policy, in the first half
    chosen: str | None = None  # the best of those
    without_moves: str | None = None  # if that one moves VMs, the best that does not
    reported: dict[str, Score] = {}  # in the second half
    differences: dict[str, Difference] = {}  # of its overloaded host time from the baseline's
    luck_points: float = 0  # the standard deviation of the baseline's, over its repetitions
    warnings: list[str] = []
    versions: dict[str, str]
