"""A campaign file: which policies are compared, on which VMs, for how long."""

from collections import Counter
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from weighbridge.errors import InputError
from weighbridge.workloads import definition as workloads
from weighbridge.workloads import files


class Request(files.Strict):
    name: str = Field(min_length=1, max_length=200)
    flavor: str = Field(min_length=1)
    workload: str = Field(pattern=r"^[\w.-]+$")


class CampaignFile(files.Strict):
    format: Literal[1]
    description: str = ""
    policies: list[str] = Field(min_length=1)
    repetitions: int = Field(default=1, ge=1)
    seed: int = Field(default=1, ge=1, lt=2**31)  # to sysbench, 0 means "use the clock"
    warmup_s: int = Field(default=20, ge=0)
    duration_s: int = Field(default=30, ge=1)  # to sysbench, 0 means "for ever"
    neighbours: list[Request] = Field(default=[])
    measured: list[Request] = Field(min_length=1)

    @property
    def requests(self) -> list[Request]:
        """In order of arrival."""
        return [*self.neighbours, *self.measured]

    @model_validator(mode="after")
    def _has_no_repeats(self) -> Self:
        for key, names in ("policies", self.policies), ("name", [vm.name for vm in self.requests]):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{key}: {name!r} is given {count} times")
        return self


class Campaign(CampaignFile):
    """A campaign as resolved: with its defaults filled in, and the workloads that it names."""

    name: str
    workloads: dict[str, workloads.Workload]


def load(name_or_path: str | Path) -> Campaign:
    """Read one of the kit's campaigns by name, or any by its path."""
    path = _find(name_or_path)
    file = files.read(path, CampaignFile)
    _check_policies(path, file.policies)
    used = {}
    for key, requests in ("neighbours", file.neighbours), ("measured", file.measured):
        for index, request in enumerate(requests):
            where = f"{path}: {key}.{index}.workload"
            try:
                used[request.workload] = workloads.load(request.workload, path.parent / "workloads")
            except InputError as error:
                raise InputError(f"{where}: {error}") from error
            if key == "measured" and not used[request.workload].parser:
                raise InputError(f"{where}: {request.workload!r} has no parser, so it cannot be measured")
    return Campaign(**dict(file), name=path.stem, workloads=used)


def _find(name_or_path: str | Path) -> Path:
    shipped = files.BENCHMARKS / f"{name_or_path}.yml"
    if shipped.parent == files.BENCHMARKS and shipped.is_file():
        return shipped
    if not Path(name_or_path).exists():
        raise InputError(
            f"{name_or_path}: no such file; the kit's campaigns: {files.names_in(files.BENCHMARKS)}"
        )
    return Path(name_or_path)


def _check_policies(path: Path, names: list[str]) -> None:
    from nova_loadaware import policies  # a report reads campaigns too, and needs no plugin

    for index, name in enumerate(names):
        try:
            policies.parse(name)
        except ValueError as error:
            raise InputError(f"{path}: policies.{index}: {error}") from error
