"""An impact in words: its report.html, summary.json and terminal tables."""

import itertools
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Group

from weighbridge.campaign.json_files import write_files
from weighbridge.operating.impact_record import Fared, Impact, Period
from weighbridge.report import answers, page
from weighbridge.report.replay import span
from weighbridge.report.terminal import conclusion
from weighbridge.terminal import plain

_OUTCOMES = {
    "by_load": "Placed by load",
    "shadow": "Only watched, in shadow mode",
    "degraded": "Placed without load, for want of telemetry",
    "opted_out": "Placed without load, as the flavor asks",
}
_Table = tuple[list[str], list[str], list[list[str]]]  # columns of words, those of numbers, and rows


class Summary(Impact):
    headline: str
    answer: str
    problems: list[str]


def build(impact: Impact, folder: Path) -> Summary:
    summary = Summary(**dict(impact), **answers.answer(*_sentences(impact)), problems=impact.warnings)
    html = page.render(
        "impact.html", summary=summary, tables=_tables(impact), chart=_chart(impact), when=_when, span=span
    )
    files = {"summary.json": summary.model_dump_json(indent=2), "report.html": html}
    write_files(folder, files, "cannot write the report")
    return summary


def terminal(summary: Summary) -> Group:
    tables = (plain(*table) for table in _tables(summary).values() if table[2])
    return Group(*tables, *conclusion(summary.answer, summary.problems))


def _when(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"


def _percent(value: float | None) -> str:
    return "not known" if value is None else f"{value:.1f} %"


def _difference(fared: Fared) -> str:
    found = fared.difference
    return "too short for an interval" if found.low is None else f"{found.low:+.1f} to {found.high:+.1f}"


def _tables(impact: Impact) -> dict[str, _Table]:
    decisions = [
        [text, f"{count:,}", f"{impact.differing.get(outcome, 0):,}"]
        for outcome, text in _OUTCOMES.items()
        if (count := impact.decisions.get(outcome))
    ]
    fared = [
        [
            f"{_OUTCOMES[each.mode]}: {kind}",
            f"{own.decisions:,}",
            f"{_percent(own.by_load_pct)} / {_percent(own.novas_pct)}",
            _difference(own),
            f"{_percent(own.by_load_overloaded_pct)} / {_percent(own.novas_overloaded_pct)}",
        ]
        for each in impact.comparisons
        for kind, own in (("observed", each.observed), ("estimated without the VM", each.without_the_vm))
        if own
    ]
    periods = [
        [
            f"{_when(each.start)} to {_when(each.end)}",
            *map(_percent, (each.overloaded_host_time_pct, each.mean_cpu_pct, each.measured_host_time_pct)),
            f"{each.decisions.get('by_load', 0):,} of {sum(each.decisions.values()):,}",
        ]
        for each in impact.periods
    ]
    return {
        "decisions": (["Decisions"], ["In all", "Another host than Nova's"], decisions),
        "fared": (
            ["Where they differed"],
            [
                "Decisions",
                "Load: plugin's host / Nova's",
                "Difference, 95 % interval",
                "Overloaded: plugin's / Nova's",
            ],
            fared,
        ),
        "periods": (
            ["Period"],
            ["Overloaded host time", "Mean CPU load", "Host time measured", "Placed by load"],
            periods,
        ),
    }


def _sentences(impact: Impact) -> list[str]:
    said = [
        f"{opening} another host than Nova in {impact.differing.get(mode, 0):,} of {count:,} decisions."
        for mode, opening in (
            ("by_load", "The plugin chose"),
            ("shadow", "In shadow mode, the plugin would have chosen"),
        )
        if (count := impact.decisions.get(mode))
    ] or ["The plugin weighed no request by load in this period."]
    if degraded := impact.decisions.get("degraded"):
        said.append(f"For want of telemetry, {degraded:,} were left to Nova.")
    for each in impact.comparisons:
        fared = each.without_the_vm or each.observed
        had_it = "Nova's" if each.mode == "shadow" else "the plugin's"
        how = (
            "an estimate that leaves the VM itself out"
            if each.without_the_vm
            else f"observed, with the VM on {had_it}"
        )
        said.append(
            f"Where they differed, the plugin's host was then {_percent(fared.by_load_pct)} busy and Nova's "
            f"{_percent(fared.novas_pct)} ({how})."
        )
    if impact.moves:
        results = answers.listed(f"{count:,} {result}" for result, count in sorted(impact.moves.items()))
        said.append(f"The rebalancer's moves: {results}.")
    if impact.split:
        before, after = map(_overload, impact.periods)
        said.append(
            f"Overloaded host time was {before} before the split and {after} after it. "
            "That is no proof of an effect, since demand changes too."
        )
    return said


def _overload(period: Period) -> str:
    return _percent(period.overloaded_host_time_pct)


def _chart(impact: Impact) -> dict[str, object]:
    """In per cent of the picture. The line breaks where load is not known."""

    def across(time: float) -> float:
        return round(100 * (time - impact.since) / (impact.until - impact.since), 2)

    top = max([1, *(share for _, share in impact.timeline if share is not None)])
    points = [
        "" if share is None else f"{across(at)},{100 - 100 * share / top:.1f}"
        for at, share in impact.timeline
    ]
    line = "".join(f"M{' '.join(run)}h0" for is_known, run in itertools.groupby(points, bool) if is_known)
    return {"line": line, "top": _percent(top), "split": impact.split and across(impact.split)}
