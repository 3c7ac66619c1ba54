"""What a scenario holds, and the columns of its tables."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field, field_validator

from weighbridge.scenario.documents import Text
from weighbridge.user_model import UserModel

FORMAT = 1
RESOURCES = ("cpu_cores", "ram_mb", "disk_mbyte_s", "net_mbit_s")
DEFAULT_ZONE = "nova"
LONGEST_S = 10 * 365 * 86400

Seconds = Annotated[float, Field(gt=0, le=LONGEST_S)]


class ServerGroup(UserModel):
    policy: Literal["affinity", "anti-affinity", "soft-affinity", "soft-anti-affinity"]
    max_server_per_host: int = Field(default=1, ge=1)  # for anti-affinity


class About(UserModel):
    """The optional scenario.yml."""

    title: str = ""
    description: str = ""
    credit: str = ""
    notes: list[str] = Field(default_factory=list)  # what an importer chose, dropped or clamped
    sampling_interval_s: Seconds = 300
    duration_s: Seconds | None = None
    aggregates: dict[str, dict[str, Text]] = Field(default_factory=dict)  # name -> metadata
    filters: list[str] | None = None  # the scheduler's enabled_filters
    server_groups: dict[str, ServerGroup] = Field(default_factory=dict)

    @field_validator("filters", mode="before")
    @classmethod
    def _as_in_nova_conf(cls, filters: object) -> object:
        return filters.replace(",", " ").split() if isinstance(filters, str) else filters

    @field_validator("aggregates")
    @classmethod
    def _zones_are_declared_once(cls, aggregates: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        for name, metadata in aggregates.items():
            if "availability_zone" in metadata:
                raise ValueError(f"{name!r} sets availability_zone; give its hosts a zone instead")
        return aggregates


@dataclass(frozen=True, eq=False)
class Scenario:
    """A validated scenario. Every table has all its columns, defaults filled in, and a plain row index."""

    name: str
    about: About
    # `aggregates` holds tuples of names; `disk_iops` is NaN where undeclared.
    hosts: pd.DataFrame
    # In order of arrival, then of the file. `lifetime_s` is inf for a VM that stays, a missing hint is NaN,
    # a missing profile, zone, host or server_group is "", and `extra_specs` holds dicts.
    requests: pd.DataFrame
    # Sorted by VM, then time. `vm` is categorical, and its codes are rows of `requests`. A sample holds until
    # the VM's next; before the first, the VM demands nothing. Samples may lie outside the VM's life.
    demand: pd.DataFrame
    # The scenario covers [0, duration_s). Every VM arrives within it; some may leave after it.
    duration_s: float
    # What is legal but probably not meant. Whoever loads a scenario for a user shows these.
    warnings: tuple[str, ...] = ()
    # What a cloud's hosts really showed: the mean from `time_s` to one sampling interval later, or NaN.
    measured: pd.DataFrame | None = None


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["text", "names", "pairs", "number", "whole", "seconds"] = "number"
    required: bool = True  # in the header
    default: float | str | None = None  # what an empty cell means; None refuses one
    positive: bool = False

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "whole", "seconds")


HOSTS = (
    Column("host", "text"),
    Column("vcpus", "whole", positive=True),
    Column("ram_mb", "whole", positive=True),
    Column("disk_gb", "whole"),
    Column("cpu_allocation_ratio", positive=True),
    Column("disk_mbyte_s", positive=True),
    Column("net_mbit_s", positive=True),
    Column("cpu_cores", required=False, default=math.nan, positive=True),
    Column("disk_iops", required=False, default=math.nan, positive=True),
    Column("ram_allocation_ratio", required=False, default=1, positive=True),
    Column("disk_allocation_ratio", required=False, default=1, positive=True),
    Column("reserved_ram_mb", "whole", required=False, default=0),
    Column("zone", "text", required=False, default=DEFAULT_ZONE),
    Column("aggregates", "names", required=False, default=""),
)
REQUESTS = (
    Column("vm", "text"),
    Column("arrival_s", "seconds"),
    Column("lifetime_s", "seconds", default=math.inf, positive=True),
    Column("vcpus", "whole", positive=True),
    Column("ram_mb", "whole", positive=True),
    Column("disk_gb", "whole"),
    Column("profile", "text", required=False, default=""),
    *(Column(f"expect_{resource}", required=False, default=math.nan) for resource in RESOURCES),
    Column("zone", "text", required=False, default=""),
    Column("extra_specs", "pairs", required=False, default=""),
    Column("host", "text", required=False, default=""),
    Column("server_group", "text", required=False, default=""),
)
DEMAND = (
    Column("vm", "text"),
    Column("time_s", "seconds"),
    *(Column(resource) for resource in RESOURCES),
    Column("disk_iops", required=False, default=0),
)
MEASURED = (
    Column("host", "text"),
    Column("time_s", "seconds"),
    *(Column(resource, required=False, default=math.nan) for resource in RESOURCES),
)
