"""What `doctor` says, and the exit codes of a monitoring check."""

from typing import Literal

from pydantic import BaseModel

Level = Literal["ok", "warning", "critical", "unknown"]
EXIT_CODES: dict[Level, int] = {"ok": 0, "warning": 1, "critical": 2, "unknown": 3}


class Finding(BaseModel):
    check: str
    text: str
    remedy: str
    level: Level = "warning"


def warning(check: str, text: str, remedy: str) -> Finding:
    return Finding(check=check, text=text, remedy=remedy)


class Reading(BaseModel):
    """What the plugin would have of one host. None is unknown."""

    host: str
    series: str | None  # the value of host_label that it is matched to
    age_s: float | None
    load: dict[str, float | None]  # as a share of capacity
    capacity: dict[str, float | None]  # by the names of hints
    vms_measured: int | None


class Diagnosis(BaseModel):
    status: Level
    findings: list[Finding]
    hosts: list[Reading] = []
