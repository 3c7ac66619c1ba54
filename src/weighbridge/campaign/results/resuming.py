"""What becomes of a folder that holds earlier results: it is refused, or carried on."""

from pathlib import Path

from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.results.folder import Results, read
from weighbridge.errors import InputError

# What a run of any kind writes at the top of its folder.
_WRITTEN = (
    *(
        "run.json",
        "admission.json",
        "replay.json",
        "advice.json",
        "impact.json",
        "trials",
        "summary.json",
        "report.html",
    ),
    *("vms.csv", "comparisons.csv", "metrics.csv", "unixbench.csv", "trials.csv", "jobs.csv"),
)


def _earlier_file(folder: Path) -> str | None:
    return next((name for name in _WRITTEN if (folder / name).exists()), None)


def require_unused(folder: Path) -> None:
    if name := _earlier_file(folder):
        raise InputError(f"{folder} holds earlier results, such as {name}; choose another folder")


def to_carry_on(folder: Path, campaign: Campaign, resume: bool) -> Results | None:
    """The run to resume, or None if the folder is free for a new one."""
    if not (name := _earlier_file(folder)):
        return None
    if not resume:
        raise InputError(
            f"{folder} holds earlier results, such as {name}; choose another folder, or add --resume"
        )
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


def set_aside(folder: Path, keep: set[int]) -> None:
    """Move each trial that will run again to interrupted/."""
    for path in sorted(folder.glob("trials/[0-9]*")):
        if path.name.isdecimal() and int(path.name) not in keep:
            _move_aside(path)


def set_trial_aside(folder: Path, number: int) -> None:
    _move_aside(folder / "trials" / f"{number:02}")


def _move_aside(trial: Path) -> None:
    (aside := trial.parents[1] / "interrupted").mkdir(exist_ok=True)
    trial.rename(aside / f"{trial.name}-{trial.stat().st_mtime_ns}")
