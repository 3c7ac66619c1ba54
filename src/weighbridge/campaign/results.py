"""The results folder: what a campaign hands to a report. Times are seconds since 1970."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from weighbridge.campaign.definition import Campaign
from weighbridge.errors import InputError, file_errors
from weighbridge.workloads.definition import Resource
from weighbridge.workloads.files import explain
from weighbridge.workloads.parsers import Measurement
from weighbridge.workloads.unixbench import Score

RESOURCES: dict[Resource, str] = {"cpu": "CPU", "ram": "RAM", "disk": "disk", "net": "network"}

# By host, the share of each resource's capacity that is in use; None where telemetry does not say.
Load = dict[str, dict[Resource, float | None]]


class Host(BaseModel):
    vcpus: int
    ram_mb: int
    cpu_cores: float | None
    disk_iops: float | None
    disk_mbyte_s: float | None
    net_mbit_s: float | None
    aggregates: tuple[str, ...] = ()
    zone: str | None = None
    cell: str | None = None
    virt_type: Literal["qemu", "kvm"] = "qemu"
    cpu_governor: str | None = None


class Run(BaseModel):
    format: Literal[1] = 1
    started_at: float
    campaign: Campaign
    cloud: str
    region: str | None = None
    measured_on: Literal["emulated", "hardware"]
    hosts: dict[str, Host]
    versions: dict[str, str]
    flavors: dict[str, dict[str, str]] = {}  # their extra specs, hints included
    unixbench: str | None = None  # the archive's SHA-256


class Placement(BaseModel):
    """Nova's answer to one request: a host and an address, or a fault."""

    name: str
    flavor: str
    requested_at: float
    launch_s: float = 0
    id: str | None = None
    host: str | None = None
    address: str | None = None  # at which it is reached
    fixed_address: str | None = None  # its own, where that is a floating IP
    fault: str | None = None
    retries: int = 0  # builds that failed on some host before this answer
    load_before: Load = {}


class Machine(BaseModel):
    """The machine that made the load, during the measurement."""

    cores: int
    busy: float
    stolen: float  # the share that its own hypervisor withheld
    others: dict[str, float]  # cores, by program, that were neither the kit's nor a lab's


class Trial(BaseModel):
    number: int
    repetition: int
    policy: str  # the arm's name
    status: Literal["complete", "failed", "interrupted"] = "interrupted"
    error: str | None = None
    telemetry_missing: bool = False
    warnings: list[str] = []
    started_at: float
    ended_at: float | None = None
    measured_from: float | None = None
    measured_until: float | None = None
    scheduler_settings: str = ""
    plugin_options: dict[str, str] = {}  # those that are not at their default
    placements: list[Placement] = []
    measurements: dict[str, Measurement] = {}  # by VM
    unixbench: dict[str, list[Score]] = {}  # likewise
    machine: Machine | None = None


class LoadSample(BaseModel):
    time: float
    host: str
    resource: Resource
    load: float | None


@dataclass(frozen=True)
class Results:
    folder: Path
    run: Run
    trials: list[Trial]

    @property
    def failed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.status != "complete"]

    @property
    def finished(self) -> set[int]:
        """The trials that a resumed run leaves as they are. A failure is a result too."""
        return {trial.number for trial in self.trials if trial.status != "interrupted"}

    def kept(self, retry: bool) -> set[int]:
        """With `retry`, not those that failed or lacked telemetry."""
        spoilt = {each.number for each in self.trials if each.status == "failed" or each.telemetry_missing}
        return self.finished - spoilt if retry else self.finished

    def earlier_attempts(self) -> list[Trial]:
        """The trials that were run again after an error or without telemetry, as they were then."""
        found = (read_record(path, Trial) for path in self.folder.glob("interrupted/*/trial.json"))
        spoilt = [each for each in found if each.number and (each.error or each.status == "complete")]
        return sorted(spoilt, key=lambda each: (each.number, each.started_at))

    def host_load(self, trial: Trial) -> list[LoadSample]:
        path = trial_folder(self.folder, trial) / "host_load.csv"
        if not path.exists():
            return []
        with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            rows = [{key: value or None for key, value in row.items()} for row in csv.DictReader(file)]
        try:
            return TypeAdapter(list[LoadSample]).validate_python(rows)
        except ValidationError as error:
            raise InputError(explain(path, error).splitlines()[0]) from error


def _is_used(folder: Path) -> bool:
    return any(
        (folder / name).exists()
        for name in ("run.json", "admission.json", "trials", "summary.json", "report.html")
    )


def require_unused(folder: Path) -> None:
    if _is_used(folder):
        raise InputError(f"{folder} holds earlier results; choose another folder")


def to_carry_on(folder: Path, campaign: Campaign, resume: bool) -> Results | None:
    """The run to resume, or None if the folder is free for a new one."""
    if not _is_used(folder):
        return None
    if not resume:
        raise InputError(f"{folder} holds earlier results; choose another folder, or add --resume")
    earlier = read(folder)
    was, now = (
        each.model_dump(exclude={"workloads": {"__all__": {"folder"}}})
        for each in (earlier.run.campaign, campaign)
    )
    require_same(folder, was, now)
    return earlier


def require_same(folder: Path, was: dict[str, object], now: dict[str, object]) -> None:
    """Of the campaign that a folder holds, and the one that is to be resumed in it."""
    if changed := [key for key in now if was[key] != now[key]]:
        raise InputError(f"{folder} cannot be resumed, since its campaign had another {', '.join(changed)}")


def set_aside_unfinished(earlier: Results, retry: bool = False) -> None:
    """Move each trial that will run again to interrupted/."""
    set_aside(earlier.folder, earlier.kept(retry) | ({0} if earlier.run.flavors else set()))


def set_aside(folder: Path, keep: set[int]) -> None:
    for path in sorted(folder.glob("trials/[0-9]*")):
        if path.name.isdecimal() and int(path.name) not in keep:
            _move_aside(path)


def set_trial_aside(folder: Path, number: int) -> None:
    _move_aside(folder / "trials" / f"{number:02}")


def _move_aside(trial: Path) -> None:
    (aside := trial.parents[1] / "interrupted").mkdir(exist_ok=True)
    trial.rename(aside / f"{trial.name}-{trial.stat().st_mtime_ns}")


def create(folder: Path, run: Run) -> None:
    with file_errors(f"{folder}: cannot hold results"):
        folder.mkdir(parents=True, exist_ok=True)
        write_run(folder, run)


def write_run(folder: Path, run: Run) -> None:
    write_whole(folder / "run.json", run.model_dump_json(indent=2))


def trial_folder(folder: Path, trial: Trial) -> Path:
    return folder / "trials" / f"{trial.number:02}"


def write_trial(folder: Path, trial: Trial) -> None:
    trial_folder(folder, trial).mkdir(parents=True, exist_ok=True)
    write_whole(trial_folder(folder, trial) / "trial.json", trial.model_dump_json(indent=2))


def write_host_load(folder: Path, trial: Trial, samples: list[LoadSample]) -> None:
    writer = csv.DictWriter(text := io.StringIO(), list(LoadSample.model_fields), lineterminator="\n")
    writer.writeheader()
    writer.writerows(map(dict, samples))
    write_whole(trial_folder(folder, trial) / "host_load.csv", text.getvalue().removesuffix("\n"))


def write_whole(path: Path, text: str) -> None:
    """A kill or a full disk leaves the old file or the new one, never half of one."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_text(f"{text}\n", encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read(folder: Path) -> Results:
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} is not a results folder: it has no run.json")
    run = read_record(folder / "run.json", Run)
    trials = [read_record(path, Trial) for path in folder.glob("trials/*/trial.json")]
    compared = [trial for trial in trials if trial.number]  # trial 0 is for learning hints
    return Results(folder, run, sorted(compared, key=lambda trial: trial.number))


_Record = TypeVar("_Record", bound=BaseModel)


def read_record(path: Path, model: type[_Record]) -> _Record:
    try:
        return model.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise InputError(explain(path, error)) from error
