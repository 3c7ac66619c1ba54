"""An admission campaign's file."""

from collections import Counter
from pathlib import Path, PurePath
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, ValidationError, model_validator

from weighbridge.admission import model
from weighbridge.admission.controller import OMEGA, SLACK
from weighbridge.campaign import definition as campaigns
from weighbridge.errors import InputError
from weighbridge.inputs import is_archive, unpacked_name
from weighbridge.user_model import UserModel
from weighbridge.workloads import files

SHIPPED = files.BENCHMARKS / "admission"
SAME_EVERY_TIME = "repetitions: a CSV leaves nothing to chance, so every repetition would be the same"
Factor = Literal["arrival_rate", "deadline", "budget", "length", "penalty_rate", "startup", "speed"]
Positive = Annotated[float, Field(gt=0, le=1e12)]
Amount = Annotated[float, Field(ge=0, le=1e12)]


class Offer(UserModel):
    name: campaigns.Name
    provider: str = ""
    speed: Positive
    price_per_h: Amount
    startup_s: Amount
    in_price_per_gb: Amount = 0
    out_price_per_gb: Amount = 0
    in_mbyte_s: Positive = 100
    out_mbyte_s: Positive = 100
    flavor: campaigns.Name | None = None  # in a live run; by default the offer's name

    def as_advertised(self) -> model.Offer:
        return model.Offer(**self.model_dump(exclude={"flavor"}))


class Requests(UserModel):
    """Means for the generator. The deadline and the budget are those of a job of the mean length."""

    file: str | None = None
    count: int | None = Field(default=None, ge=1, le=10**6)
    gap_s: Positive = 20
    length: Positive = 600
    deadline_s: Positive = 1800
    budget: Amount = 0.05
    penalty_per_h: Amount = 0.1
    soft_share: float = Field(default=0.5, ge=0, le=1)
    input_mb: Amount = 20
    output_mb: Amount = 5


class Live(UserModel):
    policies: campaigns.Arms = Field(default=[campaigns.Arm(name="nova-default", policy="nova-default")])
    job: str = 'sysbench cpu --events="$LENGTH" --time=0 run'
    calibrate: bool = False
    warmup_s: int = Field(default=20, ge=0)
    arrival: campaigns.Arrival = campaigns.Arrival()  # of the neighbours
    background: Literal["own", "shared"] = "own"
    vm_types: dict[campaigns.Name, campaigns.VmType] = Field(default={})
    region: campaigns.Name | None = None
    aggregate: campaigns.Name | None = None
    neighbours: list[campaigns.Request] = Field(default=[])


class AdmissionFile(UserModel):
    """A Weighbridge admission campaign. docs/admission.md describes every key."""

    format: Literal[1]
    kind: Literal["admission"]
    description: str = ""
    algorithms: list[model.Algorithm] = Field(default=list(get_args(model.Algorithm)), min_length=1)
    repetitions: int = Field(default=1, ge=1, le=1000)
    seed: int = Field(default=1, ge=1, lt=2**31)
    omega: Amount = OMEGA
    slack: float = Field(default=SLACK, ge=0, le=4)  # a share, so that 25 for 25 % is refused
    billing_period_s: float = Field(default=3600, ge=1, le=1e9)
    feedback: bool | None = None  # by default, only in a live run
    offers: list[Offer] = Field(min_length=1)
    requests: Requests = Requests()
    study: dict[Factor, Annotated[list[Positive], Field(min_length=1)]] = Field(default={})
    live: Live | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for key, names in ("algorithms", self.algorithms), ("offers", [each.name for each in self.offers]):
            name, count = Counter(names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{key}: {name!r} is given {count} times")
        if self.live and "StaticGreedy" in self.algorithms:
            raise ValueError("algorithms: list those for a live run, which cannot be StaticGreedy")
        if self.live and self.study:
            raise ValueError("study: a study is simulated, so it cannot be live")
        if self.is_from_csv and self.repetitions > 1 and not self.live:
            raise ValueError(SAME_EVERY_TIME)
        return self

    @property
    def is_from_csv(self) -> bool:
        """As far as its name tells: an archive's does not."""
        file = Path(self.requests.file or "")
        return bool(file.name) and not is_archive(file) and not is_swf(unpacked_name(file))


def is_swf(name: PurePath) -> bool:
    return name.suffix.casefold() == ".swf"


class Admission(AdmissionFile):
    name: str
    folder: Path  # in which its requests' file and its workloads are looked for

    def as_campaign(self) -> campaigns.Campaign:
        """The part of a live run that is any campaign's: policies, neighbours and flavors."""
        assert self.live
        several = len(self.algorithms) > 1
        arms = [
            arm.model_copy(update={"name": f"{arm.name}, {algorithm}"}) if several else arm
            for arm in self.live.policies
            for algorithm in self.algorithms
        ]
        # Nothing launches these. They put the offers' flavors before the checks that a campaign makes.
        rented = [
            campaigns.Request(name=f"offer {each.name}", flavor=each.flavor or each.name, workload="cpu")
            for each in self.offers
        ]
        shared = {key: value for key, value in self.live if key not in ("job", "calibrate", "policies")}
        file = campaigns.CampaignFile(
            format=1, policies=arms, repetitions=self.repetitions, seed=self.seed, measured=rented, **shared
        )
        used = campaigns.workloads_of(self.folder / f"{self.name}.yml", file.neighbours, "live.neighbours")
        return campaigns.Campaign(**dict(file), name=self.name, workloads=used)


def find(name_or_path: str | Path) -> Path:
    shipped = SHIPPED / f"{name_or_path}.yml"
    return shipped if shipped.parent == SHIPPED and shipped.is_file() else Path(name_or_path)


def load(name_or_path: str | Path) -> Admission:
    if not (path := find(name_or_path)).exists():
        raise InputError(f"{path}: no such file; the kit's admission campaigns: {files.names_in(SHIPPED)}")
    found = Admission(**dict(files.read(path, AdmissionFile)), name=path.stem, folder=path.parent.absolute())
    if found.live:
        arms = campaigns.with_files_read(path, found.live.policies)
        found = found.model_copy(update={"live": found.live.model_copy(update={"policies": arms})})
        try:
            found.as_campaign()
        except ValidationError as error:
            raise InputError(files.explain(path, error)) from error
    return found
