"""An admission run's results folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from weighbridge.admission.books import Books, Figures
from weighbridge.admission.definition import Admission, Factor
from weighbridge.campaign.results import read_record, write_whole
from weighbridge.errors import file_errors

MANIFEST = "admission.json"


class Trial(BaseModel):
    number: int
    arm: str
    repetition: int
    factor: Factor | None = None
    level: float = 1
    error: str | None = None  # a trial that failed is compared with nothing
    warnings: list[str] = []
    figures: Figures
    books: Books | None = None  # of every live trial, and of the first simulated repetition


class Run(BaseModel):
    format: Literal[1] = 1
    started_at: float
    campaign: Admission
    measured_on: Literal["simulated", "emulated", "hardware"]
    arms: list[str]
    versions: dict[str, str]
    notes: list[str] = []
    trials: list[Trial] = []


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run

    def write(self) -> None:
        with file_errors(f"{self.folder}: cannot hold results"):
            self.folder.mkdir(parents=True, exist_ok=True)
            write_whole(self.folder / MANIFEST, self.run.model_dump_json())


def read(folder: Path) -> Results:
    return Results(folder, read_record(folder / MANIFEST, Run))
