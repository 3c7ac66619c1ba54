"""An advice in words: its report.html, summary.json and terminal table."""

from pathlib import Path

from rich.console import Group
from rich.text import Text

from weighbridge.advice import study
from weighbridge.advice.candidates import CONTROL, FILE
from weighbridge.advice.record import Advice, Score
from weighbridge.campaign.json_files import write_files
from weighbridge.policy_files import AS_RUN
from weighbridge.report import answers, page
from weighbridge.report.replay import span
from weighbridge.report.replay_summary import AGREEMENT, COLUMNS, agreement_rows, change, number
from weighbridge.report.terminal import conclusion
from weighbridge.terminal import plain

_SHOWN = ("overloaded_host_time_pct", "refused", "vm_time_on_overloaded_host_pct")
_HEADINGS = [COLUMNS[key].heading for key in _SHOWN]
_CHANGE = f"Change in overload, points ({study.CONFIDENCE:.0%} interval)".replace("%", " %")
_WEEK_S = 7 * 86400


class Summary(Advice):
    headline: str
    answer: str
    problems: list[str]


def build(advice: Advice, folder: Path) -> Summary:
    summary = Summary(**dict(advice), **answers.answer(*_sentences(advice)), problems=_problems(advice))
    html = page.render(
        "advice.html",
        summary=summary,
        reported=([*_HEADINGS, _CHANGE], _reported(advice)),
        tuning=(_HEADINGS, [[name, *_cells(score)] for name, score in advice.tuning.items()]),
        agreement=(AGREEMENT, agreement_rows({each.name: each.agreement for each in advice.histories})),
        colours=page.policy_colours([*advice.reported, *advice.tuning]),
        credits=sorted({each.credit for each in advice.histories} - {""}),
        file=FILE,
        method=study,
        span=span,
    )
    files = {"summary.json": summary.model_dump_json(indent=2), "report.html": html}
    write_files(folder, files, "cannot write the report")
    return summary


def terminal(summary: Summary) -> Group:
    title = Text("The second half of the history (simulated)")
    table = plain(["Policy"], [*_HEADINGS, _CHANGE], _reported(summary), title, title_justify="left")
    return Group(*[table] * bool(summary.reported), *conclusion(summary.answer, summary.problems))


def _cells(score: Score) -> list[str]:
    return [number(getattr(score, key), COLUMNS[key].is_count) for key in _SHOWN]


def _reported(advice: Advice) -> list[list[str]]:
    changes = {name: "{} ({})".format(*change(each)) for name, each in advice.differences.items()}
    return [[name, *_cells(score), changes.get(name, "")] for name, score in advice.reported.items()]


def _sentences(advice: Advice) -> list[str]:
    def overload(policy: str | None) -> str:
        return f"{number(advice.reported[policy or ''].overloaded_host_time_pct)} %"

    too_little = "There is too little history to tell."
    if advice.reason == "few samples":
        short = min(advice.histories, key=lambda each: each.samples)
        return [
            too_little,
            f"{short.name} has {short.samples} samples, and {study.LEAST_SAMPLES} are needed.",
        ]
    today = f"Under {advice.baseline}, hosts are overloaded for {overload(advice.baseline)} of their time"
    if advice.reason == "no overload":
        return ["Change nothing.", f"{today}, so there is nothing to gain."]
    if advice.reason == "few VMs":
        few = min(
            advice.histories, key=lambda each: (each.placed_early >= study.LEAST_PLACED_EARLY, each.placed)
        )
        return [
            too_little,
            f"{today}, but a scheduler only places new VMs. {few.name} has {few.placed} of those, "
            f"{few.placed_early} of them in its first half, and {study.LEAST_PLACED} and "
            f"{study.LEAST_PLACED_EARLY} are needed.",
        ]
    compared = f"{today}, and under {advice.chosen} for {overload(advice.chosen)}."
    if not advice.recommendation:
        why = {
            "unclear gain": "That was the best candidate, and it shows no gain beyond the luck of placement.",
            "small gain": "That was the best candidate, and so small a gain is not worth a change.",
            "refuses more": "But it refuses more VMs.",
            "heaps VMs": "But VMs spend no less of their time on overloaded hosts.",
        }
        return ["Change nothing.", compared, why[advice.reason]]
    avoided = (
        -advice.differences[advice.chosen or ""].mean
        / advice.reported[advice.baseline].overloaded_host_time_pct
    )
    said = [f"Switch on {advice.chosen}: it avoids {100 * avoided:.0f} % of the overload.", compared]
    if advice.hosts_freed:
        said.append(
            f"At today's level of overload, that is worth {advice.hosts_freed} of {advice.hosts} hosts."
        )
    else:
        said.append("At today's level of overload, that is worth less than one host.")
    if moves := advice.reported[advice.chosen or ""].moves_per_100_vm_days:
        said.append(f"It migrates running VMs, {number(moves)} times in 100 VM-days.")
    if advice.without_moves not in (None, CONTROL):
        said.append(f"{advice.without_moves}, which moves no VM, gives {overload(advice.without_moves)}.")
    if advice.chosen == CONTROL:
        said.append("It goes by allocation alone, and needs no telemetry.")
    elif CONTROL in advice.reported:
        said.append(f"{CONTROL}, which needs no telemetry, gives {overload(CONTROL)}.")
    return said


def _problems(advice: Advice) -> list[str]:
    histories, found = advice.histories, []
    if (shortest := min(each.duration_s for each in histories)) < _WEEK_S:
        found.append(f"The history covers only {span(shortest)}, so it may lack a week's busiest times.")
    if AS_RUN in advice.reported and advice.baseline == "nova-default":
        found.append("The baseline has Nova's default weighers. If yours differ, give --baseline nova.conf.")
    found += (
        note
        for each in histories
        for note in each.notes
        if "assumed" in note or "not known" in note or "is left out" in note
    )
    return list(
        dict.fromkeys([*found, *(line for each in histories for line in each.warnings), *advice.warnings])
    )
