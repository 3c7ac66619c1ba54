"""The YAML file from which a synthetic scenario is generated."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, model_validator

from weighbridge.scenario.documents import Text
from weighbridge.scenario.model import DEFAULT_ZONE, About, Seconds
from weighbridge.user_model import UserModel

RECIPE_FORMAT = 1
MOST_SAMPLES = 50_000_000  # about 3 GiB; more is likelier a slip than a wish

Name = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(gt=0, le=1_000_000)]
Size = Annotated[int, Field(gt=0, le=10**12)]
Share = Annotated[float, Field(ge=0, le=1)]


class HostClass(UserModel):
    name: Name
    count: Count = 1
    vcpus: Size
    ram_mb: Size
    disk_gb: Size = 4000
    cpu_allocation_ratio: PositiveFloat = 4
    disk_mbyte_s: PositiveFloat = 400
    net_mbit_s: PositiveFloat = 1000
    cpu_cores: PositiveFloat | None = None
    ram_allocation_ratio: PositiveFloat = 1
    disk_allocation_ratio: PositiveFloat = 1
    reserved_ram_mb: NonNegativeInt = 0
    zone: Name = DEFAULT_ZONE
    aggregates: tuple[Name, ...] = ()

    @model_validator(mode="after")
    def _reserves_what_it_has(self) -> Self:
        if self.reserved_ram_mb > self.ram_mb:
            raise ValueError("reserved_ram_mb is above ram_mb")
        return self


class Demand(UserModel):
    cpu_cores: NonNegativeFloat = 0
    ram_mb: NonNegativeFloat = 0
    disk_mbyte_s: NonNegativeFloat = 0
    net_mbit_s: NonNegativeFloat = 0


class VmType(UserModel):
    vcpus: Size
    ram_mb: Size
    disk_gb: Annotated[int, Field(ge=0, le=10**12)] = 20
    demand: Demand  # the mean over VMs and time
    spread: Share = 0.3  # between VMs of the type
    noise: Share = 0.2  # within one VM, over time
    daily_swing: Share = 0

    @model_validator(mode="after")
    def _demands_what_it_has(self) -> Self:
        if self.demand.cpu_cores > self.vcpus or self.demand.ram_mb > self.ram_mb:
            raise ValueError("demand is above the type's own vcpus or ram_mb")
        return self


def _type(size: tuple[int, int, int], demand: tuple[float, ...], daily_swing: float = 0) -> VmType:
    vcpus, ram_mb, disk_gb = size
    mean = Demand(**dict(zip(Demand.model_fields, demand, strict=True)))
    return VmType(vcpus=vcpus, ram_mb=ram_mb, disk_gb=disk_gb, demand=mean, daily_swing=daily_swing)


BUILT_IN_TYPES = {
    "database": _type((4, 16384, 100), (1.4, 12288, 30, 40), daily_swing=0.3),
    "web": _type((2, 4096, 20), (0.6, 2048, 2, 60), daily_swing=0.5),
    "cpu-heavy": _type((4, 4096, 20), (3.2, 1536, 1, 5)),
    "ram-heavy": _type((2, 16384, 20), (0.3, 13824, 1, 10)),
    "disk-heavy": _type((2, 4096, 100), (0.4, 2048, 70, 10)),
    "network-heavy": _type((2, 4096, 20), (0.5, 1024, 2, 220)),
}


class VmGroup(UserModel):
    type: Name
    count: Count
    mean_lifetime_s: Seconds | None = None  # None: they stay
    zone: str = ""
    extra_specs: dict[Annotated[str, Field(pattern="^[^=]+$")], Text] = Field(default_factory=dict)


class Arrivals(UserModel):
    order: Literal["shuffled", "listed", "interleaved"] = "shuffled"
    per_hour: PositiveFloat | None = None  # None: over the scenario's first half
    spacing: Literal["random", "even"] = "random"
    burst: Count = 1


class Recipe(About):
    duration_s: Seconds = 86400
    seed: NonNegativeInt = 0
    hints: bool = True
    hosts: list[HostClass] = Field(min_length=1)
    types: dict[Name, VmType] = Field(default_factory=dict)
    vms: list[VmGroup] = Field(min_length=1)
    arrivals: Arrivals = Arrivals()

    @property
    def all_types(self) -> dict[str, VmType]:
        return BUILT_IN_TYPES | self.types

    @property
    def vm_count(self) -> int:
        return sum(group.count for group in self.vms)

    @property
    def arrival_window_s(self) -> float:
        rate = self.arrivals.per_hour
        return 3600 * self.vm_count / rate if rate else self.duration_s / 2

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [host.name for host in self.hosts]
        for i, name in enumerate(names):
            if name in names[:i]:
                raise ValueError(f"hosts.{i}.name: duplicate host class {name!r}")
        for i, group in enumerate(self.vms):
            if group.type not in self.all_types:
                known = ", ".join(self.all_types)
                raise ValueError(f"vms.{i}.type: unknown type {group.type!r}; there are {known}")
            if group.zone and group.zone not in {host.zone for host in self.hosts}:
                raise ValueError(f"vms.{i}.zone: no host is in zone {group.zone!r}")
        if self.arrival_window_s > self.duration_s:
            raise ValueError(
                f"arrivals.per_hour: {self.vm_count} VMs take {self.arrival_window_s:.0f} s to arrive, "
                f"but duration_s is {self.duration_s:.0f}"
            )
        if self.vm_count * self.duration_s / self.sampling_interval_s > MOST_SAMPLES:
            raise ValueError(f"sampling_interval_s: gives over {MOST_SAMPLES:,} samples; choose a longer one")
        return self
