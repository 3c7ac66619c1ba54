"""Figures from the load generators' output. What was not measured is None, never 0."""

import csv
import json
import math
import re
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, ValidationError, computed_field

from weighbridge.errors import WeighbridgeError
from weighbridge.user_model import UserModel
from weighbridge.workloads import files
from weighbridge.workloads.guest import tail

# Locust's percentiles mix failures with answers. Beyond this share they would reward failing fast.
_TOLERATED_FAILURES = 0.01
_SYSBENCH_UNIT = "transactions"
_SYSBENCH_CAP_MS = 100_000  # its histogram counts every longer latency as this
_REQUEST_CAP_MS = 10_000  # a request that failed or took longer counts as this
_EXAMPLE = '{"speed": {"value": 12.5, "unit": "frames/s", "better": "higher"}}'


class Interval(BaseModel):
    end_s: float
    throughput: NonNegativeFloat
    p95_ms: NonNegativeFloat | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p95_at_cap(self) -> bool:
        return (self.p95_ms or 0) >= _SYSBENCH_CAP_MS


class Metric(UserModel):
    """A figure that a workload reports itself."""

    value: float = Field(strict=True, gt=-1e100, lt=1e100)
    unit: str
    better: Literal["higher", "lower"]


class Measurement(BaseModel):
    unit: str  # what is counted
    succeeded: NonNegativeInt
    failed: NonNegativeInt
    throughput: NonNegativeFloat | None  # successes a second
    p95_ms: NonNegativeFloat | None
    intervals: list[Interval] = []
    generator_cores: float | None = None  # of this machine, if the load was made here
    metrics: dict[str, Metric] = {}
    cap_ms: float | None = None  # what a request that got no answer counts as

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p95_at_cap(self) -> bool:
        """Whether p95_ms is only a lower bound. Locust's has no cap."""
        cap_ms = _SYSBENCH_CAP_MS if self.unit == _SYSBENCH_UNIT else self.cap_ms
        return cap_ms is not None and (self.p95_ms or 0) >= cap_ms


def sysbench(output: str) -> Measurement:
    """The output of an OLTP test. A failure is a transaction that was rolled back and tried again."""

    def figure(label: str) -> float:
        if not (found := re.search(rf"^\s*{label}:\s+([\d.]+)", output, re.MULTILINE)):
            raise WeighbridgeError(f"sysbench printed no {label!r}")
        return float(found[1])

    elapsed = "time elapsed" if "time elapsed:" in output else "total time"  # renamed in 1.1
    succeeded, failed = int(figure("transactions")), int(figure("ignored errors"))
    intervals = re.findall(r"^\[ (\d+)s \].* tps: ([\d.]+) .* lat \(ms,95%\): ([\d.]+)", output, re.MULTILINE)
    # sysbench prints a latency of 0 where nothing finished.
    return Measurement(
        unit=_SYSBENCH_UNIT,
        succeeded=succeeded,
        failed=failed,
        throughput=succeeded / figure(elapsed) if succeeded or failed else None,
        p95_ms=figure("95th percentile") or None,
        intervals=[
            Interval(end_s=float(end), throughput=float(tps), p95_ms=float(p95) or None)
            for end, tps, p95 in intervals
        ],
    )


def locust(stats_csv: str, duration_s: float) -> Measurement:
    """Locust's PREFIX_stats.csv. Its last row pools all requests, so no percentile is averaged here."""
    rows = list(csv.DictReader(stats_csv.splitlines()))
    if not rows or rows[-1].get("Name") != "Aggregated":
        raise WeighbridgeError("Locust's statistics have no 'Aggregated' row")
    total = rows[-1]
    requests, failed = int(total["Request Count"]), int(total["Failure Count"])
    has_latency = total["95%"] != "N/A" and failed <= _TOLERATED_FAILURES * requests
    return Measurement(
        unit="requests",
        succeeded=requests - failed,
        failed=failed,
        # Locust's own rate counts failures, and leaves out the time after the last answer.
        throughput=(requests - failed) / duration_s if requests else None,
        p95_ms=float(total["95%"]) if has_latency else None,
    )


def requests(table: str, duration_s: float) -> Measurement:
    """A row for each request: when it was due, and when it was answered, if it was."""
    try:
        rows = [
            (float(row["due_s"]), float(row["answered_s"] or math.inf))
            for row in csv.DictReader(table.splitlines())
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise WeighbridgeError(f"its requests need numbers under due_s and answered_s: {error}") from error
    if not all(0 <= due <= answered and due < math.inf for due, answered in rows):
        raise WeighbridgeError("one of its requests was due before the start, or answered before it was due")
    latencies = sorted(min(1000 * (answered - due), _REQUEST_CAP_MS) for due, answered in rows)
    succeeded = sum(answered < math.inf for _, answered in rows)
    return Measurement(
        unit="requests",
        succeeded=succeeded,
        failed=len(rows) - succeeded,
        # A backlog that is cleared after the end would make an overloaded server seem to have kept up.
        throughput=sum(answered <= duration_s for _, answered in rows) / duration_s if rows else None,
        p95_ms=round(latencies[math.ceil(len(rows) * 95 / 100) - 1], 3) if rows else None,
        cap_ms=_REQUEST_CAP_MS,
    )


def own_metrics(output: str, judged_by: str) -> Measurement:
    """The last JSON object that begins a line of the output."""
    metrics = {}
    for name, given in _last_object(output).items():
        if not isinstance(given, dict):
            raise WeighbridgeError(f"its metric {name!r} needs a value, a unit and a direction: {_EXAMPLE}")
        try:
            metrics[name] = Metric.model_validate(given)
        except ValidationError as error:
            raise WeighbridgeError(files.explain(f"its metric {name!r}", error)) from error
    if judged_by not in metrics:
        reported = ", ".join(map(repr, metrics)) or "no metric"
        raise WeighbridgeError(f"it is judged by {judged_by!r}, but its load reported {reported}")
    return Measurement(unit="", succeeded=0, failed=0, throughput=None, p95_ms=None, metrics=metrics)


def _last_object(output: str) -> dict[str, Any]:
    # A broken last object is an error: an earlier one may be a warm-up's.
    fault = f"its load printed no JSON such as {_EXAMPLE}"
    found, end = None, 0
    for opening in re.finditer(r"^[ \t\ufeff]*\{", output, re.MULTILINE):
        if opening.start() >= end:
            try:
                found, end = json.JSONDecoder().raw_decode(output, opening.end() - 1)
            except json.JSONDecodeError as error:
                found, end, fault = None, error.pos, f"its load's JSON is broken: {error}"
    if found is None:
        raise WeighbridgeError(f"{fault}. Its output ends: {tail(output)}")
    return dict(found)
