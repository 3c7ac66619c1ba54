"""A workload, as a file in a workloads/ folder defines it."""

import shlex
from pathlib import Path
from string import Template
from typing import Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from weighbridge.errors import InputError
from weighbridge.user_model import UserModel
from weighbridge.workloads import files
from weighbridge.workloads.progress import Progress

Resource = Literal["cpu", "ram", "disk", "net"]

_COMMAND_VARIABLES = ("ADDRESS", "DURATION", "SEED", "PYTHON", "HERE", "OUTPUT")


class WorkloadFile(UserModel):
    format: Literal[1]
    description: str
    stresses: Resource | None = None
    parser: Literal["sysbench", "locust", "requests", "json", "unixbench"] | None = None
    judged_by: str = "throughput"  # or p95_ms; with the parser json, one of its own metrics
    progress: Progress | None = None
    timeout_s: int | None = Field(default=None, ge=1)  # for a load that takes its own time
    setup: str | None = None  # a shell script, in the guest
    prepare: str | None = None  # a command, on this machine
    inside: str | None = None  # the load as a shell script in the guest...
    outside: str | None = None  # ...or as a command on this machine
    idle: bool = False  # ...or none
    waits: bool = False  # whether `outside` starts early, prints "ready" and waits for a line of input
    environment: dict[str, str] = Field(default={})

    @field_validator("judged_by")
    @classmethod
    def _is_a_figure(cls, name: str, info: ValidationInfo) -> str:
        if info.data.get("parser") == "json":
            return name
        if name.casefold() not in ("throughput", "p95_ms"):
            raise ValueError("should be 'throughput' or 'p95_ms', unless the parser is json")
        return name.casefold()

    @field_validator("prepare", "outside")
    @classmethod
    def _is_command(cls, command: str | None) -> str | None:
        # PASSWORD is not offered, since any user of the machine can read a command's arguments.
        for word in shlex.split(command or ""):
            _check_variables(word, _COMMAND_VARIABLES)
        return command and command.strip()

    @field_validator("environment")
    @classmethod
    def _is_environment(cls, environment: dict[str, str]) -> dict[str, str]:
        for value in environment.values():
            _check_variables(value, (*_COMMAND_VARIABLES, "PASSWORD"))
        return environment

    @model_validator(mode="after")
    def _has_one_load(self) -> Self:
        if self.idle:
            if self.inside or self.outside or self.parser or self.progress:
                raise ValueError("an idle workload has no `inside`, `outside`, `parser` or `progress`")
        elif bool(self.inside) == bool(self.outside):
            raise ValueError("give the load as either `inside` or `outside`")
        return self

    @model_validator(mode="after")
    def _has_what_its_keys_need(self) -> Self:
        if self.waits and not self.outside:
            raise ValueError("`waits` is for a load that is given as `outside`")
        if self.parser == "json" and "judged_by" not in self.model_fields_set:
            raise ValueError("with the parser json, `judged_by` must name one of the load's metrics")
        return self


class Workload(WorkloadFile):
    folder: Path


def _check_variables(text: str, known: tuple[str, ...]) -> None:
    template = Template(text)
    if not template.is_valid() or not set(template.get_identifiers()) <= set(known):
        raise ValueError(f"{text!r} may use only ${', $'.join(known)}; write $$ for a dollar sign")


def read(path: Path) -> Workload:
    return Workload(**dict(files.read(path, WorkloadFile)), folder=path.parent.resolve())


def load(name: str, own_folder: Path | None = None) -> Workload:
    """The workload of that name: the user's own if there is one, or else the kit's."""
    folders = [folder for folder in (own_folder, files.BENCHMARKS / "workloads") if folder]
    for path in (path for folder in folders for path in files.yaml_files(folder)):
        if path.stem == name:
            return read(path)
    raise InputError(f"no workload is named {name!r}; there are {files.names_in(*folders)}")
