"""A run's findings in words: how every kind of report opens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypedDict

from weighbridge.report.spelling import SIGNS, number, ratio
from weighbridge.report.verdicts import MOST_REPETITIONS, Finding, Question

_NO_VERDICT = {
    "too short": "too few {runs}",
    "no spread": "no spread between {runs}",
    "at the cap": "at the tool's cap",
    "missing": "not measured in every pair",
}
_WORTH_A_WORD = 0.1  # a change that is named even if it may be chance


class Answer(TypedDict):
    headline: str  # the first sentence
    answer: str  # it and those that follow


def answer(headline: str, *more: str) -> Answer:
    return {"headline": headline, "answer": " ".join(filter(None, (headline, *more)))}


def sentences(findings: Sequence[Finding], runs: str = "repetitions", opening: str = "") -> list[str]:
    """`runs` is what a longer run would have more of. `opening` goes before any claim."""
    claims = [each for each in findings if each.is_claim]
    findings = [each for each in findings if not each.is_bystander]
    unclear = [each for each in findings if each.verdict == "cannot tell"]
    rest = [each for each in findings if each.verdict in _NO_VERDICT]
    against = listed(dict.fromkeys(each.baseline for each in unclear or findings), "or")
    if claims:
        text = opening + "; ".join(_claims(claims))
        said = [f"{text[0].upper()}{text[1:]}."]
        if unclear:
            said.append(f"The other comparisons with {against} are open: {_limits(unclear, runs)}.")
    elif unclear:
        said = [f"No difference from {against} is detectable: {_limits(unclear, runs)}."]
    elif short := [each for each in findings if each.verdict == "too short"]:
        needs = [f"a verdict needs at least {max(each.least_repetitions for each in short)} {runs}"]
        needs += (f"{_settling(each, runs)} in {each.figure}" for each in _hardest(short) if each.to_settle)
        said = [f"So short a run proves no difference from {against}, however large: {'; '.join(needs)}."]
        rest = [each for each in rest if each.verdict != "too short"]
    else:
        return [f"This run proves no difference from {against} in {_undecided(rest, runs)}."]
    return [*said, f"There is no verdict on {_undecided(rest, runs)}."] if rest else said


def as_measured(findings: Sequence[Finding]) -> str:
    """What is not proved: all of it in a run that is too short to claim anything, and else what is large."""

    def change(each: Finding) -> str:
        size = each.size or 0
        text = (
            f"{size - 1:+z.0%}".replace("%", " %") if each.is_ratio else f"{'+' * (size > 0)}{number(size)}"
        )
        return f"{SIGNS[each.bound]}{text} in {each.figure}"

    findings = [each for each in findings if not each.is_bystander]
    if any(each.repetitions >= each.least_repetitions for each in findings):
        unclear = (each for each in findings if each.verdict == "cannot tell" and each.is_ratio)
        findings = [each for each in unclear if abs((each.size or 1) - 1) >= _WORTH_A_WORD]
    known = _by((each for each in findings if each.size is not None), lambda each: each.policy)
    clauses = "; ".join(f"{policy} gave {listed(map(change, own))}" for policy, own in known.items())
    return clauses and f"Perhaps by chance, {clauses}."


def on_neighbours(questions: Sequence[Question], findings: Sequence[Finding]) -> str:
    """What the claims leave unsaid of them. There is a finding for each question."""
    watched = [(asked, found) for asked, found in zip(questions, findings, strict=True) if asked.is_bystander]
    losses: dict[str, list[str]] = {}
    for asked, found in watched:
        if found.size is not None and not found.is_claim and asked.gain <= -_WORTH_A_WORD:
            losses.setdefault(asked.policy, []).append(f"{-100 * asked.gain:.0f} % of {asked.figure}")
    said = []
    if losses:
        clauses = "; ".join(f"{policy} cost {listed(own)}" for policy, own in losses.items())
        said.append(f"As measured, {clauses}; this run cannot tell that from chance.")
    if missing := [found for _, found in watched if found.verdict == "missing"]:
        said.append(f"There is no verdict on {_undecided(missing, '')}.")
    if not said and watched and all(found.verdict == "no detectable loss" for _, found in watched):
        return "No loss to the neighbours is detectable."
    return " ".join(said)


def _by(findings: Iterable[Finding], key: Callable[[Finding], str]) -> dict[str, list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for each in findings:
        groups.setdefault(key(each), []).append(each)
    return groups


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {word} {last}" if others else last


def _claims(claims: Sequence[Finding]) -> Iterator[str]:
    for baseline, against in _by(claims, lambda each: each.baseline).items():
        for index, (policy, own) in enumerate(_by(against, lambda each: each.policy).items()):
            yield f"{'' if index else f'against {baseline}, '}{policy} is {listed(map(_claim, own))}"


def _claim(each: Finding) -> str:
    value, ends = each.size or 0, (each.low or 0, each.high or 0)
    if each.is_ratio:
        low, high = (ratio(end)[:-1] for end in ends)
        size = f"at {SIGNS[each.bound]}{ratio(value)}"
    else:
        low, high = map(number, sorted(map(abs, ends)))
        size = f"by {SIGNS['lower' if each.bound else None]}{number(abs(value))}{each.unit}"
    reach = "a figure is at the tool's cap" if each.bound else f"{low} to {high}"
    return f"{each.verdict} in {each.figure} {size} ({reach}){each.proviso * (each.verdict == 'better')}"


def _hardest(findings: Sequence[Finding]) -> list[Finding]:
    """For each figure, the comparison that sees least: what is said of it holds for the others."""
    return [
        max(own, key=lambda each: each.could_have_seen or each.to_settle or 0)
        for own in _by(findings, lambda each: f"{each.is_ratio} {each.figure}").values()
    ]


def _limits(unclear: Sequence[Finding], runs: str) -> str:
    return "this run could have seen " + listed(
        f"{_extent(each, each.could_have_seen)} in {each.figure} ({_settling(each, runs)})"
        for each in _hardest(unclear)
    )


def _settling(each: Finding, runs: str) -> str:
    count = (
        f"about {each.repetitions_to_settle}" if each.repetitions_to_settle else f"over {MOST_REPETITIONS:,}"
    )
    return f"{count} {runs} would settle {_extent(each, each.to_settle)}"


def _extent(each: Finding, size: float | None) -> str:
    assert size is not None
    if not each.is_ratio:
        return f"a difference of {number(size)}{each.unit}"
    if size < 2:
        return f"a difference of {float(f'{100 * (size - 1):.2g}'):g} %"
    return f"a factor of {float(f'{size:.2g}'):,g}" if size < 1000 else "a factor of over 1,000"


def _undecided(findings: Sequence[Finding], runs: str) -> str:
    def named(own: list[Finding]) -> str:
        policies = listed(dict.fromkeys(each.policy for each in own))
        return f"{own[0].figure} under {policies} ({_NO_VERDICT[own[0].verdict].format(runs=runs)})"

    return listed(map(named, _by(findings, lambda each: f"{each.verdict} {each.figure}").values()), "or")
