"""How figures are written, in pages and on the terminal."""

import math
from typing import TYPE_CHECKING

from weighbridge.report.intervals import Bound, Difference, is_point

if TYPE_CHECKING:
    from weighbridge.report.comparisons import Comparison, Ratio

GUESTS = {
    "hardware": "hardware",
    "kvm": "KVM guests",
    "container": "container guests",
    "emulated": "emulated guests",
}
SIGNS: dict[Bound | None, str] = {
    None: "",
    "lower": "\N{GREATER-THAN OR EQUAL TO}",
    "upper": "\N{LESS-THAN OR EQUAL TO}",
    "unknown": "?",
}


def measured_on(kind: str) -> str:
    """What every report says of where its figures come from."""
    return "Simulated" if kind == "simulated" else f"Measured on {GUESTS[kind]}"


def figure(value: float | None, at_cap: bool = False) -> str:
    """Three significant digits, and never an exponent."""
    if value is None:
        return "missing"
    digits = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    if 1e-9 <= abs(value) < 0.01:  # a workload's own metric may be in any unit
        digits = 1 - math.floor(math.log10(abs(value)))
    return f"{SIGNS['lower'] * at_cap}{value:,.{digits}f}"


def number(value: float) -> str:
    """For counts and for money, which may be far below 1."""
    if value == int(value) or abs(value) < 1e-9:
        return f"{int(value):,}"
    return f"{value:.2g}" if abs(value) < 0.1 else figure(value)


def ratio(value: float) -> str:
    form = ".2f" if 0.095 <= value < 1000 else ",.0f" if 1 < value < 1e6 else ".2g"
    return f"{value:{form}}\N{MULTIPLICATION SIGN}"


def _bounded(text: str, found: "Difference | Ratio", ends: str, bound: Bound | None) -> str:
    """A bound has no interval: the true figure may be any way beyond it."""
    if bound:
        return "unknown: both at the cap" if bound == "unknown" else f"{SIGNS[bound]}{text}"
    if found.low is None:
        return text
    return f"{text} ({'no spread' if is_point(found.low, found.high) else ends})"


def difference(found: Difference | None, bound: Bound | None = None, unit: str = "") -> str:
    if not found:
        return "missing"
    ends = f"{figure(found.low)} to {figure(found.high)}"
    return _bounded(f"{'+' * (found.mean > 0)}{figure(found.mean)} {unit}".strip(), found, ends, bound)


def comparison(found: "Comparison") -> str:
    """Its ratio, or its difference where a figure of 0 or less leaves it none."""
    if not found.ratio:
        return difference(found.difference, found.bound, found.unit)
    ends = " to ".join(ratio(end or 0)[:-1] for end in (found.ratio.low, found.ratio.high))
    return _bounded(ratio(found.ratio.value), found.ratio, ends, found.bound)


def direction(unit: str, more_is_better: bool) -> str:
    return f"{unit}{'; ' * bool(unit)}{'more' if more_is_better else 'less'} is better"
