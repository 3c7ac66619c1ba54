"""An admission run's results folder."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from weighbridge.admission.books import Books, Figures
from weighbridge.admission.definition import Admission, Factor
from weighbridge.campaign.json_files import Time, read_record, refuse, repeats, write_files
from weighbridge.campaign.results import MeasuredOn

MANIFEST = "admission.json"


class Trial(BaseModel):
    number: int
    arm: str
    repetition: int
    factor: Factor | None = None
    level: float = 1
    error: str | None = None  # a trial that failed is compared with nothing
    placed_blind: bool = False  # nor is one whose load-aware policy had no load to go by
    warnings: list[str] = []
    neighbours: dict[str, str] = {}  # the host of each
    figures: Figures
    books: Books | None = None  # of every live trial, and of the first simulated repetition

    @property
    def counts(self) -> bool:
        return not (self.error or self.placed_blind)


class Calibration(BaseModel):
    """How a live campaign was fitted to its guests."""

    hosts: list[str]
    startup_s: float
    stretch: int = Field(ge=1)  # real seconds in one of the campaign's
    work: float = Field(gt=0)  # the job's $LENGTH for one unit of a request's length


class Run(BaseModel):
    format: Literal[1] = 1
    started_at: Time
    campaign: Admission
    measured_on: Literal["simulated"] | MeasuredOn
    arms: list[str]
    versions: dict[str, str]
    calibration: Calibration | None = None
    notes: list[str] = []
    trials: list[Trial] = []

    @field_validator("campaign", mode="before")
    @classmethod
    def _as_it_ran(cls, stored: Any) -> Any:
        """A record that names no slack ran with none."""
        return {"slack": 0} | stored if isinstance(stored, dict) else stored


def points(campaign: Admission) -> list[tuple[Factor | None, float]]:
    """Where each arm has a trial in each repetition: the campaign as written, then each factor's levels."""
    varied = [(factor, level) for factor, levels in campaign.study.items() for level in levels if level != 1]
    return [(None, 1), *dict.fromkeys(varied)]


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run

    def write(self) -> None:
        write_files(self.folder, {MANIFEST: self.run.model_dump_json()})


def read(folder: Path) -> Results:
    run = read_record(folder / MANIFEST, Run)
    refuse(folder / MANIFEST, _faults(run))
    return Results(folder, run)


def _faults(run: Run) -> Iterator[str]:
    campaign = run.campaign
    yield from repeats("arms:", run.arms)
    if len(run.arms) != len(campaign.algorithms) * (len(campaign.live.policies) if campaign.live else 1):
        yield "arms: are not those of the campaign"
    if bool(campaign.live) == (run.measured_on == "simulated"):
        yield f"measured_on: this campaign cannot have been {run.measured_on}"
    yield from repeats("the trial number", (trial.number for trial in run.trials))
    yield from repeats(
        "the trial", ((each.arm, each.repetition, each.factor, each.level) for each in run.trials)
    )
    planned = points(campaign)
    for trial in run.trials:
        if not (
            trial.arm in run.arms
            and 1 <= trial.repetition <= campaign.repetitions
            and (trial.factor, trial.level) in planned
        ):
            yield f"trial {trial.number}: the campaign has no such arm, repetition or level"
        if not trial.figures.add_up():
            yield f"trial {trial.number}: its figures do not add up"
        if trial.books and not _bear_out(trial.books, trial.figures, campaign.billing_period_s):
            yield f"trial {trial.number}: its books do not give its figures"


def _bear_out(books: Books, figures: Figures, period_s: float) -> bool:
    used = {job.vm for job in books.jobs.values() if job.vm or job.finish_s is not None}
    if books.period_s != period_s or not used <= books.leases.keys():
        return False
    return all(
        ours == stored or (None not in (ours, stored) and math.isclose(ours, stored, abs_tol=1e-9))
        for (_, ours), (_, stored) in zip(books.figures(), figures, strict=True)
    )
