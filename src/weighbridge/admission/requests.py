"""Requests from a seed, a CSV, or a log in the Standard Workload Format."""

import itertools
import math
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from weighbridge.admission import doubts
from weighbridge.admission.definition import SAME_EVERY_TIME, Admission, Requests, is_swf
from weighbridge.admission.model import Request
from weighbridge.errors import InputError
from weighbridge.inputs import read_unpacked, unpack

if TYPE_CHECKING:
    from weighbridge.scenario.tables import Table

_GENERATED = 500
_LENGTH_SIGMA = 0.5
_SWF_FIELDS = 18
_SOFT = {"": False, "hard": False, "soft": True}


def of(campaign: Admission, repetition: int) -> tuple[list[Request], list[str]]:
    """That repetition's requests, with what was left out of their file and what looks mistaken."""
    means, draw = campaign.requests, random.Random(f"{campaign.seed} {repetition} requests")
    if not means.file:
        found = list(_with_terms(_generated(means, draw), means, draw))
        return found, list(doubts.of(campaign, found))
    name, content = unpack(path := campaign.folder / means.file)
    if is_swf(name):
        jobs, notes = _parse_swf(path, content)
        found = list(_with_terms(jobs, means, draw))
    elif campaign.repetitions > 1 and not campaign.live:
        raise InputError(f"{path}: {SAME_EVERY_TIME}")
    else:
        found, notes = _parse_csv(path, content)
    if not found:
        raise InputError(f"{path}: it holds no request")
    found = sorted(found, key=lambda each: each.submit_s)[: means.count]
    return found, [*notes, *doubts.of(campaign, found)]


def _generated(means: Requests, draw: random.Random) -> Iterator[tuple[str, float, float]]:
    times = itertools.accumulate(draw.expovariate(1 / means.gap_s) for _ in range(means.count or _GENERATED))
    for number, submit_s in enumerate(times, 1):
        yield (
            str(number),
            submit_s,
            means.length * draw.lognormvariate(-(_LENGTH_SIGMA**2) / 2, _LENGTH_SIGMA),
        )


def _with_terms(
    jobs: Iterable[tuple[str, float, float]], means: Requests, draw: random.Random
) -> Iterator[Request]:
    def about(mean: float) -> float:
        return mean * draw.uniform(0.5, 1.5)

    for name, submit_s, length in jobs:
        size = length / means.length
        yield Request(
            name,
            submit_s,
            deadline_s=about(means.deadline_s * size),
            length=length,
            budget=about(means.budget * size),
            soft=draw.random() < means.soft_share,
            penalty_per_h=about(means.penalty_per_h),
            input_mb=about(means.input_mb),
            output_mb=about(means.output_mb),
        )


def _parse_swf(path: Path, content: bytes) -> tuple[list[tuple[str, float, float]], list[str]]:
    """Each job's number, submission and run time."""
    jobs: dict[str, tuple[str, float, float]] = {}
    for number, line in enumerate(content.decode("utf-8-sig", errors="replace").splitlines(), 1):
        if not (fields := re.split("[;#]", line, maxsplit=1)[0].split()):
            continue
        if len(fields) != _SWF_FIELDS:
            raise InputError(f"{path}, line {number}: {len(fields)} fields, and the format has {_SWF_FIELDS}")
        try:
            submit_s, run_s = float(fields[1]), float(fields[3])
        except ValueError:
            submit_s = run_s = math.nan
        if not math.isfinite(submit_s + run_s):
            raise InputError(
                f"{path}, line {number}: the submit and run times, fields 2 and 4, must be numbers"
            )
        # Later lines of a job are its checkpoints; the first is its summary.
        jobs.setdefault(fields[0], (fields[0], submit_s, run_s))
    kept = [job for job in jobs.values() if job[1] >= 0 and job[2] > 0]  # a log has -1 for what it lacks
    first_s = min((job[1] for job in kept), default=0)
    left_out = len(jobs) - len(kept)
    notes = [f"{path.name}: {left_out} of {len(jobs)} jobs have no submit or run time, and are left out"]
    return [(name, at - first_s, run_s) for name, at, run_s in kept], notes if left_out else []


def read_csv(path: Path) -> tuple[list[Request], list[str]]:
    return _parse_csv(path, read_unpacked(path))


def _parse_csv(path: Path, content: bytes) -> tuple[list[Request], list[str]]:
    from weighbridge.scenario.model import Column  # pandas is slow to import
    from weighbridge.scenario.tables import read_table

    needed = ("submit_s", "deadline_s", "length", "budget")
    optional = ("penalty_per_h", "input_mb", "output_mb")
    columns = [
        *(Column(name, "text", required=False) for name in ("request", "deadline_kind")),
        *(Column(name, required=name in needed) for name in (*needed, *optional)),
    ]
    table = read_table(str(path), content, columns)
    found: dict[str, Request] = {}
    for position, row in enumerate(table.frame.to_dict("records")):
        numbers = {key: row.get(key, math.nan) for key in (*needed, *optional)}
        for key, value in numbers.items():
            if math.isnan(value) and key in needed:
                table.refuse(position, f"{key} is empty")
            if value < 0 or value > 1e12 or (value == 0 and key in ("deadline_s", "length")):
                table.refuse(position, f"{key} is {value:g}; it must be above 0, and at most 1e12")
        if (kind := row.get("deadline_kind", "").casefold()) not in _SOFT:
            table.refuse(position, f"deadline_kind is {row['deadline_kind']!r}; write hard or soft")
        if (name := row.get("request") or str(position + 1)) in found:
            table.refuse(position, f"the request {name!r} is given twice")
        if name.casefold().rstrip(":") in ("total", "totals", "sum", "grand total"):
            table.refuse(position, f"{name!r} looks like a row of sums; delete it, or rename the request")
        given = {key: value for key, value in numbers.items() if not math.isnan(value)}
        found[name] = Request(name, soft=_SOFT[kind], **given)
    unused = (f"{path.name}: ignored the {each}" for each in table.unknown_columns(columns))
    return list(found.values()), [*unused, *_odd_rows(path.name, table)]


def _odd_rows(source: str, table: "Table") -> Iterator[str]:
    """A row of sums need not say that it is one."""
    rows = table.frame
    unnamed = (rows["request"] == "").to_numpy() if "request" in rows else None
    amounts = rows[["length", "budget"]].to_numpy()
    # A spreadsheet saves a sum as it shows it, rounded.
    is_sum = (abs(2 * amounts - amounts.sum(axis=0)) <= 0.01 * amounts) & (len(rows) > 2)
    if unnamed is not None and unnamed.any() and not unnamed.all():
        table.refuse_any(
            unnamed & is_sum[:, 0],
            lambda _: "it has no name, and looks like a row of sums; delete it, or name the request",
        )
        first = table.row_number(int(unnamed.argmax()))
        yield f"{source}, row {first}: a row with no name is taken as a request ({unnamed.sum()} in all)"
    for position in is_sum.all(axis=1).nonzero()[0]:
        where = f"{source}, row {table.row_number(int(position))}"
        yield f"{where}: its length and budget are the sums of the other rows', yet it is taken as a request"
