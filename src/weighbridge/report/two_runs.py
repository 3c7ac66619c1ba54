"""How one run differs from another. Their trials are not paired, so the intervals are Welch's."""

import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from weighbridge.campaign.definition import Request
from weighbridge.campaign.json_files import write_files
from weighbridge.campaign.results import Results, Run
from weighbridge.errors import InputError
from weighbridge.report import answers, comparisons, metrics, page, problems, spelling, verdicts
from weighbridge.report.coverage import Coverage
from weighbridge.report.intervals import Bound, Difference
from weighbridge.report.metrics import Metric
from weighbridge.report.verdicts import Finding, Question


class Change(BaseModel):
    policy: str
    vm: str
    metric_name: str
    figure: str  # as the answer names it
    first: float
    second: float
    difference: Difference
    bound: Bound | None  # what the difference is, where a run's figure is at the tool's cap

    def cells(self) -> list[str]:
        return [
            spelling.figure(self.first, self.bound in ("upper", "unknown")),
            spelling.figure(self.second, self.bound in ("lower", "unknown")),
            spelling.difference(self.difference, self.bound),
        ]


class TwoRuns(BaseModel):
    folders: tuple[str, str]
    measured_on: tuple[str, str]
    headline: str
    answer: str
    findings: list[Finding]  # one for each of the changes
    coverage: tuple[Coverage, Coverage]
    changes: list[Change]
    settings: dict[str, tuple[str, str]]  # those that differ
    problems: list[str]


def compare(first: Results, second: Results) -> TwoRuns:
    compared = list(_changes(first, second))
    if all(asked.is_bystander for _, asked in compared):
        raise InputError(
            f"{first.folder} and {second.folder} have no complete trial of one policy and VM in common"
        )
    before, after = _settings(first), _settings(second)
    questions = [asked for _, asked in compared]
    findings = verdicts.judge(questions)
    listed = [
        (rank, f"{each.folder}: {line}")
        for each in (first, second)
        for rank, line in enumerate(problems.of_run(each))
    ]
    return TwoRuns(
        folders=(str(first.folder), str(second.folder)),
        measured_on=(first.run.measured_on, second.run.measured_on),
        **answers.answer(
            *_unlike(first.run, second.run),
            *answers.sentences(findings, opening="The second run differs: "),
            answers.on_neighbours(questions, findings),
        ),
        findings=findings,
        coverage=(problems.coverage(first), problems.coverage(second)),
        changes=[change for change, _ in compared],
        settings={
            key: (before.get(key, ""), after.get(key, ""))
            for key in before | after
            if before.get(key) != after.get(key)
        },
        problems=[line for _, line in sorted(listed, key=lambda pair: pair[0])],  # each run's gravest first
    )


def _unlike(first: Run, second: Run) -> Iterator[str]:
    if first.measured_on != second.measured_on:
        yield (
            f"These runs are not alike: the first was measured on {spelling.GUESTS[first.measured_on]} "
            f"and the second on {spelling.GUESTS[second.measured_on]}, "
            "which alone may explain any difference."
        )
    if first.campaign.background != second.campaign.background:
        shared, own = ("first", "second") if first.campaign.background == "shared" else ("second", "first")
        yield (
            f"The runs ask different questions: in the {own} each policy placed every VM, "
            f"and in the {shared} the baseline placed the neighbours."
        )


def _in_common(first: Results, second: Results) -> Iterator[tuple[Request, Request, Metric]]:
    """A figure is the same one only in the same role, unit and direction."""
    for role in ("measured", "neighbours"):
        later = {each.name: each for each in getattr(second.run.campaign, role)}
        for request in (each for each in getattr(first.run.campaign, role) if each.name in later):
            kinds = {
                (each.key, each.unit, each.more_is_better) for each in metrics.of(second, later[request.name])
            }
            for metric in metrics.of(first, request):
                if (metric.key, metric.unit, metric.more_is_better) in kinds:
                    yield request, later[request.name], metric


def _changes(first: Results, second: Results) -> Iterator[tuple[Change, Question]]:
    for before, after, metric in _in_common(first, second):
        for arm in first.run.campaign.arms:
            sides = (
                (list(comparisons.complete(run, arm).values()), request)
                for run, request in ((second, after), (first, before))
            )
            is_neighbour = before in first.run.campaign.neighbours
            asked = comparisons.question(arm, "the first run", metric, *sides, is_neighbour=is_neighbour)
            asked = replace(asked, is_paired=False)
            if asked.ours:
                change = Change(
                    policy=arm,
                    vm=before.name,
                    metric_name=metric.name,
                    figure=asked.figure,
                    first=statistics.fmean(asked.theirs),
                    second=statistics.fmean(asked.ours),
                    difference=asked.estimates[0].interval(),
                    bound=asked.bound,
                )
                yield change, asked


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
    html = page.render("two_runs.html", summary=found, spell=spelling)
    files = {"two-runs.json": found.model_dump_json(indent=2), "two-runs.html": html}
    write_files(folder, files, "cannot write the comparison")
    return folder / "two-runs.html"
