"""A campaign file: which policies are compared, on which VMs, for how long."""

import dataclasses
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from nova_loadaware import policies
from weighbridge import policy_files
from weighbridge.errors import InputError
from weighbridge.user_model import UserModel
from weighbridge.workloads import definition as workloads
from weighbridge.workloads import files

UNIXBENCH = "unixbench"  # the workload


def _as_text(value: Any) -> Any:
    """A file gives text already. A program may give a number or a switch."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


Name = Annotated[str, Field(min_length=1, max_length=200)]
Setting = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | float | bool)]


class Arm(UserModel):
    """A policy with its plugin options. A bare name or path stands for that policy with none."""

    name: Name
    policy: str
    options: dict[str, Setting] = Field(default={})
    hosts: dict[Name, Name] = Field(default={})  # by VM; for controls, since the policy then has no say
    definition: SkipJsonSchema[policies.Definition | None] = None  # what the file said, if `policy` is one

    @property
    def stated(self) -> str | policies.Definition:
        return self.definition or self.policy

    @property
    def parsed(self) -> policies.Policy:
        return policies.parse(self.stated)


def _spelt_out(arm: Any) -> Any:
    return {"name": arm, "policy": arm} if isinstance(arm, str) else arm


Arms = Annotated[
    list[Annotated[Arm, BeforeValidator(_spelt_out, json_schema_input_type=str | Arm)]], Field(min_length=1)
]


class VmType(UserModel):
    """A flavor that exists while the campaign runs."""

    vcpus: int = Field(ge=1)
    ram_mb: int = Field(ge=1)
    disk_gb: int = Field(ge=0)  # with 0, the root disk has the size of the image
    ephemeral_gb: int = Field(default=0, ge=0)
    swap_mb: int = Field(default=0, ge=0)
    extra_specs: dict[str, Setting] = Field(default={})


class Request(UserModel):
    name: Name
    flavor: Name
    workload: str = Field(pattern=r"^[\w.-]+$")
    count: int = Field(default=1, ge=1, le=1000)
    zone: Name | None = None

    @property
    def vms(self) -> list[str]:
        return [self.name] if self.count == 1 else [f"{self.name}-{n + 1}" for n in range(self.count)]


class Arrival(UserModel):
    order: Literal["listed", "shuffled"] = "listed"
    pattern: Literal["one-by-one", "burst", "poisson"] = "one-by-one"
    mean_gap_s: float | None = Field(default=None, gt=0, le=86400)

    @model_validator(mode="after")
    def _has_a_gap_if_it_needs_one(self) -> Self:
        if (self.pattern == "poisson") != (self.mean_gap_s is not None):
            raise ValueError("give mean_gap_s with the pattern poisson, and only with that")
        return self


class CampaignFile(UserModel):
    """A Weighbridge campaign. docs/campaigns.md describes every key."""

    format: Literal[1]
    description: str = ""
    policies: Arms
    repetitions: int = Field(default=1, ge=1, le=1000)
    seed: int = Field(default=1, ge=1, lt=2**31)  # to sysbench, 0 means "use the clock"
    warmup_s: int = Field(default=20, ge=0)
    duration_s: int = Field(default=30, ge=1)  # to sysbench, 0 means "for ever"
    arrival: Arrival = Arrival()
    background: Literal["own", "shared"] = "own"
    vm_types: dict[Name, VmType] = Field(default={})
    region: Name | None = None
    aggregate: Name | None = None
    learn_hints: bool = False
    unixbench: Literal["never", "if-supplied", "required"] = "never"
    neighbours: list[Request] = Field(default=[])
    measured: list[Request] = Field(min_length=1)

    @property
    def arms(self) -> list[str]:
        """The first is the baseline."""
        return [arm.name for arm in self.policies]

    @property
    def requests(self) -> list[Request]:
        return [*self.neighbours, *self.measured]

    @property
    def vms(self) -> dict[str, Request]:
        return {vm: request for request in self.requests for vm in request.vms}

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        vms = [name for request in self.requests for name in {request.name, *request.vms}]
        for key, names in ("policies", self.arms), ("name", vms):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{key}: {name!r} is given {count} times")
        for arm in self.policies:
            if unknown := sorted(arm.hosts.keys() - self.vms.keys()):
                raise ValueError(
                    f"policies: {arm.name} gives a host for {unknown[0]!r}, which is no VM's name"
                )
            shared = {vm for each in self.neighbours for vm in each.vms if self.background == "shared"}
            if any(arm.hosts[vm] != self.policies[0].hosts.get(vm) for vm in shared & arm.hosts.keys()):
                raise ValueError(
                    f"policies: {arm.name} cannot move a shared neighbour; the first places them"
                )
        if self.learn_hints and not self.vm_types:
            raise ValueError("learn_hints: hints are written only to vm_types, and there are none")
        return self


class Campaign(CampaignFile):
    """A campaign as resolved: with its defaults filled in, and the workloads that it names."""

    name: str
    workloads: dict[str, workloads.Workload]


def load(name_or_path: str | Path) -> Campaign:
    """Read one of the kit's campaigns by name, or any by its path."""
    path = find(name_or_path)
    file = files.read(path, CampaignFile)
    file = file.model_copy(update={"policies": with_files_read(path, file.policies)})
    used = (
        {} if file.unixbench == "never" else {UNIXBENCH: workloads.load(UNIXBENCH, path.parent / "workloads")}
    )
    used |= workloads_of(path, file.neighbours, "neighbours") | workloads_of(path, file.measured, "measured")
    return Campaign(**dict(file), name=path.stem, workloads=used)


def workloads_of(path: Path, requests: list[Request], key: str) -> dict[str, workloads.Workload]:
    used = {}
    for index, request in enumerate(requests):
        where = f"{path}: {key}.{index}.workload"
        try:
            workload = used[request.workload] = workloads.load(request.workload, path.parent / "workloads")
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        if workload.parser == "unixbench":
            raise InputError(f"{where}: UnixBench follows a VM's own workload; set `unixbench: required`")
        if key == "measured" and not workload.parser:
            raise InputError(f"{where}: {request.workload!r} has no parser, so it cannot be measured")
    return used


def find(name_or_path: str | Path) -> Path:
    shipped = files.BENCHMARKS / f"{name_or_path}.yml"
    if shipped.parent == files.BENCHMARKS and shipped.is_file():
        return shipped
    if not Path(name_or_path).exists():
        raise InputError(
            f"{name_or_path}: no such file; the kit's campaigns: {files.names_in(files.BENCHMARKS)}"
        )
    return Path(name_or_path)


def with_files_read(path: Path, arms: list[Arm]) -> list[Arm]:
    """Each arm with its policy file, if it names one. The file's options become the arm's."""
    read = []
    for index, arm in enumerate(arms):
        try:
            policy = policy_files.load(arm.policy, path.parent)
            if policies.parse(policy).rebalances:
                raise ValueError(
                    "a trial is too short for +rebalance, which would also move others' VMs; replay it"
                )
            file = policy if isinstance(policy, policies.Definition) else None
            policy_files.check_options(options := (file.options if file else {}) | arm.options)
        except (ValueError, InputError) as error:
            raise InputError(f"{path}: policies.{index}: {error}") from error
        name = policy_files.name_of(policy) if arm.name == arm.policy else arm.name
        definition = file and dataclasses.replace(file, options={})
        read.append(arm.model_copy(update={"name": name, "options": options, "definition": definition}))
    if len({arm.name for arm in read}) < len({arm.name for arm in arms}):
        raise InputError(f"{path}: policies: two have the same name; give one a `name` of its own")
    return read
