"""A replay's results folder: replay.json, and for each scenario result.json, placements.csv and moves.csv."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from nova_loadaware.policies import Value
from weighbridge.campaign.json_files import csv_text, read_record, refuse, repeats, write_files
from weighbridge.campaign.results import RESOURCES
from weighbridge.errors import InputError
from weighbridge.scenario.cells import to_cell
from weighbridge.workloads.definition import Resource

MANIFEST = "replay.json"
BUSY = 0.8
OVERLOADED = "X"
_ROUNDING = 1e-6


class Run(BaseModel):
    format: Literal[1] = 1
    scenarios: list[str]
    policies: dict[str, dict[str, dict[str, Value]]] = Field(min_length=1)  # each one's Nova settings
    seed: int  # of the first repetition
    repetitions: int = Field(default=1, ge=1)
    hints: bool
    threshold: float = Field(gt=0)
    build_s: float
    versions: dict[str, str]


class ResourceFigures(BaseModel):
    overloaded_host_time_pct: float
    unserved_pct: float
    imbalance_pct: float
    hosts_above_80_mean: float
    hosts_above_80_peak: float


class Figures(BaseModel):
    """Defined in docs/replay.md. Counts are floats, since a mean over scenarios has the same fields."""

    overloaded_host_time_pct: float
    refused: float
    overloaded_hosts: float
    vm_time_on_overloaded_host_pct: float
    unserved_cpu_pct: float
    cpu_imbalance_pct: float
    decision_ms: float
    moves_per_100_vm_days: float = 0
    resources: dict[Resource, ResourceFigures]


class HeatMap(BaseModel):
    """A character for each slice of time: its peak load in tenths of the threshold, or OVERLOADED."""

    hosts: list[str]
    rows: list[str]


class Agreement(BaseModel):
    """How far simulated host load is from the measured, in points of a host's capacity."""

    samples: int
    measured_pct: float  # the mean
    bias: float  # simulated less measured
    mean_error: float
    error_95: float


class Moved(NamedTuple):
    vm: str
    start_s: float
    end_s: float
    source: str
    target: str


class Outcome(BaseModel):
    figures: Figures
    heat_map: HeatMap
    warnings: list[str]
    # For a small scenario, each VM's host; placements.csv has them for any.
    placements: dict[str, str | None] | None
    agreement: dict[Resource, Agreement] = {}  # of as-run
    first_moves: list[Moved] = []  # moves.csv has them all


class Result(BaseModel):
    format: Literal[1] = 1
    name: str
    origin: str = ""  # the scenario of which this is a repetition
    title: str
    credit: str
    notes: list[str]
    warnings: list[str]
    shape: str  # equal for scenarios whose hosts are the same in all but name and order
    hosts: int
    cpu_cores: float
    vms: int
    duration_s: float
    sampling_interval_s: float
    profiles: dict[str, str] | None  # by VM, wherever an Outcome has placements
    outcomes: dict[str, Outcome]  # by policy


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run
    scenarios: list[Result]  # those that finished


def placements_csv(vms: Sequence[str], hosts_by_policy: Mapping[str, Sequence[str | None]]) -> str:
    rows = (
        (policy, to_cell(vm), to_cell(host or ""))
        for policy, hosts in hosts_by_policy.items()
        for vm, host in zip(vms, hosts, strict=True)
    )
    return csv_text([("policy", "vm", "host"), *rows])


def moves_csv(moves_by_policy: Mapping[str, Sequence[Moved]]) -> str:
    rows = (
        (
            policy,
            to_cell(move.vm),
            f"{move.start_s:.15g}",
            f"{move.end_s:.15g}",
            to_cell(move.source),
            to_cell(move.target),
        )
        for policy, moves in moves_by_policy.items()
        for move in moves
    )
    return csv_text([("policy", *Moved._fields), *rows])


def write(folder: Path, run: Run, result: Result, placements: str, moves: str) -> None:
    """Add a finished scenario. The folder is readable from the first one on."""
    files = {
        f"{result.name}/moves.csv": moves,
        f"{result.name}/placements.csv": placements,
        f"{result.name}/result.json": result.model_dump_json(indent=1),
        MANIFEST: run.model_dump_json(indent=2),
    }
    write_files(folder, files)


def read(folder: Path) -> Results:
    run = read_record(folder / MANIFEST, Run)
    refuse(folder / MANIFEST, _faults_of_run(run, folder))
    found = []
    for path in (folder / name / "result.json" for name in run.scenarios):
        if path.exists():
            found.append(result := read_record(path, Result))
            refuse(path, _faults_of_result(result, run, path.parent.name))
    if not found:
        raise InputError(f"{folder / MANIFEST}: none of its scenarios has a result.json")
    return Results(folder, run, found)


def _faults_of_run(run: Run, folder: Path) -> Iterator[str]:
    yield from repeats("scenarios:", run.scenarios)
    for name in run.scenarios:
        if name != Path(name).name or "\0" in name or not 0 < len(name.encode()) < 256:
            yield f"scenarios: {name!r} is not a folder's name"
    for other in sorted(folder.glob("*/result.json")):
        if other.parent.name not in run.scenarios and other.with_name("placements.csv").exists():
            yield f"scenarios: lacks {other.parent.name!r}, whose results are in the folder"
    yield from (f"versions: lacks {name}" for name in ("weighbridge", "nova") if name not in run.versions)


def _faults_of_result(result: Result, run: Run, name: str) -> Iterator[str]:
    if result.name != name:
        yield f"name: is {result.name!r}, but {MANIFEST} expects {name!r} here"
    if list(result.outcomes) != list(run.policies):
        yield f"its policies are not those of {MANIFEST}"
    for policy, outcome in result.outcomes.items():
        yield from (f"outcomes.{policy}.{fault}" for fault in _faults_of_outcome(outcome, result))


def _faults_of_outcome(outcome: Outcome, result: Result) -> Iterator[str]:
    figures, heat_map = outcome.figures, outcome.heat_map
    if figures.resources.keys() != RESOURCES.keys():
        yield f"figures.resources: are not {', '.join(RESOURCES)}"
    for key, value in (pair for part in (figures, *figures.resources.values()) for pair in part):
        most = result.hosts if "hosts" in key else result.vms if key == "refused" else math.inf
        if key.endswith("_pct") and "imbalance" not in key:
            most = 100
        if key != "resources" and not -_ROUNDING <= value <= most + _ROUNDING:
            yield f"figures: {key} cannot be {value:g}"
    widths = set(map(len, heat_map.rows))
    if (
        len(heat_map.rows) != len(heat_map.hosts)
        or len(widths) != 1
        or not all(re.fullmatch(f"[0-9{OVERLOADED}]+", row) for row in heat_map.rows)
    ):
        yield f"heat_map: needs a row of digits and {OVERLOADED} for each host, all of one length"
    placed = outcome.placements or {}
    if placed.keys() != (result.profiles or {}).keys():
        yield "placements: its VMs are not those of `profiles`"
    if placed and list(placed.values()).count(None) != figures.refused:
        yield "placements: do not agree with figures.refused"
