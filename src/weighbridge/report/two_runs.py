"""How one run differs from another. Their trials are not paired, so the intervals are Welch's."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from weighbridge.campaign.results import Results, write_whole
from weighbridge.errors import InputError, file_errors
from weighbridge.report import comparisons, page, problems, summary
from weighbridge.report.intervals import Difference, unpaired


class Change(BaseModel):
    policy: str
    vm: str
    metric_name: str
    first: float
    second: float
    difference: Difference


class TwoRuns(BaseModel):
    folders: tuple[str, str]
    measured_on: tuple[str, str]
    answer: str
    changes: list[Change]
    settings: dict[str, tuple[str, str]]  # those that differ
    problems: list[str]


def compare(first: Results, second: Results) -> TwoRuns:
    if not (changes := list(_changes(first, second))):
        raise InputError(
            f"{first.folder} and {second.folder} have no complete trial of one policy and VM in common"
        )
    before, after = _settings(first), _settings(second)
    tested = [each for each in changes if each.difference.low is not None]
    if not tested:
        answer = (
            "With one trial of a policy in a run, no difference between the runs can be told from chance."
        )
    elif clear := sum(each.difference.is_clear for each in tested):
        answer = f"The second run differs from the first in {clear} of {len(tested)} figures."
    else:
        answer = "There is no detectable difference between the two runs."
    return TwoRuns(
        folders=(str(first.folder), str(second.folder)),
        measured_on=(first.run.measured_on, second.run.measured_on),
        answer=answer,
        changes=changes,
        settings={
            key: (before.get(key, ""), after.get(key, ""))
            for key in before | after
            if before.get(key) != after.get(key)
        },
        problems=[f"{each.folder}: {line}" for each in (first, second) for line in problems.of_run(each)],
    )


def _changes(first: Results, second: Results) -> Iterator[Change]:
    metrics = {metric.key: metric for run in (first, second) for metric in comparisons.metrics(run)}
    later = {request.name: request for request in second.run.campaign.measured}
    for request in (each for each in first.run.campaign.measured if each.name in later):
        for metric in metrics.values():
            for arm in first.run.campaign.arms:
                before, after = (
                    [metric.value(trial, asked) for trial in comparisons.complete(run, arm).values()]
                    for run, asked in ((first, request), (second, later[request.name]))
                )
                old, new = ([value for value in side if value is not None] for side in (before, after))
                if old and new and None not in (*before, *after):
                    yield Change(
                        policy=arm,
                        vm=request.name,
                        metric_name=metric.name,
                        first=statistics.fmean(old),
                        second=statistics.fmean(new),
                        difference=unpaired(new, old),
                    )


def _settings(results: Results) -> dict[str, str]:
    def flat(prefix: str, value: object) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                yield from flat(f"{prefix}.{key}".lstrip("."), each)
        else:
            yield prefix, str(value)

    run = results.run.model_dump(
        exclude={"started_at": True, "campaign": {"workloads": {"__all__": {"folder"}}}}
    )
    return dict(flat("", run | {"plugin_options": {t.policy: t.plugin_options for t in results.trials}}))


def write(found: TwoRuns, folder: Path) -> Path:
    """Return the path of the page."""
    with file_errors(f"{folder}: cannot write the comparison"):
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(folder / "two-runs.json", found.model_dump_json(indent=2))
        write_whole(folder / "two-runs.html", page.render("two_runs.html", found=found, spell=summary))
    return folder / "two-runs.html"
