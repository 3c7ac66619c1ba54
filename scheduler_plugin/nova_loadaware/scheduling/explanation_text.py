"""An explanation as text. Imports nothing of Nova's."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any

from nova_loadaware.arithmetic.loads import RESOURCES
from nova_loadaware.scheduling.move_text import of_move

_SHARES = {
    "load": "Measured load",
    "level": "Expected load before this VM",
    "demand": "This VM's expected demand",
}


def as_text(explanation: dict[str, Any], most_hosts: int = 20) -> str:
    moves = (
        ["Moves by the rebalancer:", *map(of_move, explanation["moves"])] if explanation.get("moves") else []
    )
    if "candidates" not in explanation:
        return "\n".join([f"Instance {explanation['instance']} has no record of its placement.", "", *moves])
    everyone = explanation["candidates"]
    shown = [
        c for rank, c in enumerate(everyone) if rank < most_hosts or c["host"] == explanation["placed_on"]
    ]
    when = datetime.fromtimestamp(explanation["time"], UTC)
    lines = [f"Instance {explanation['instance']}, decided at {when:%Y-%m-%d %H:%M:%S} UTC", ""]
    lines += explanation["findings"] + (["", *moves] if moves else [])

    for key, title in _SHARES.items():
        if key in shown[0]:
            header = [title, *RESOURCES]
            rows = [[c["host"], *_cells(c[key].values(), "{:.1%}".format)] for c in shown]
            if key == "load":
                header.append("sample age")
                for row, c in zip(rows, shown, strict=True):
                    row += _cells([c["age_s"]], "{:.0f} s".format)
            lines += _table(header, rows)

    weighers = [name for name in shown[0]["points"] if any(c["points"][name] for c in shown)]
    if shown[0]["points"]:
        points = [
            [c["host"], *_cells([*map(c["points"].get, weighers), c["total"]], "{:,.2f}".format)]
            for c in shown
        ]
        total = "total without load" if explanation["shadow"] else "total"
        lines += _table(["Points", *(name.removesuffix("Weigher") for name in weighers), total], points)
    if silent := [name for name in shown[0]["points"] if name not in weighers]:
        lines += ["", f"Gave these hosts nothing: {', '.join(silent)}."]
    if len(everyone) > len(shown):
        lines += ["", f"{len(everyone) - len(shown):,} more candidates are in the --json output."]
    return "\n".join(lines)


def _cells(values: Any, form: Callable[[float], str]) -> list[str]:
    return ["-" if value is None else form(value) for value in values]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(header, *rows, strict=True))
    return [
        "",
        *("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in (header, *rows)),
    ]
