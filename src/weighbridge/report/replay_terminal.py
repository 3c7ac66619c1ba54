"""A replay's results for the terminal."""

from collections.abc import Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from weighbridge.replay.results import Figures
from weighbridge.report.replay_summary import (
    AGREEMENT,
    CAVEAT,
    Column,
    Summary,
    agreement_rows,
    cells,
    change,
    columns_of,
)
from weighbridge.report.terminal import conclusion
from weighbridge.terminal import plain

_MOST_SHOWN_ALONE = 3


def tables(summary: Summary) -> Group:
    """To hand to a rich console's print(). Everything is Text, so brackets in a name are not markup."""
    parts: list[RenderableType] = []
    columns = columns_of(summary)
    for group in summary.groups:
        count = len(group.scenarios)
        if count <= _MOST_SHOWN_ALONE:
            parts += [
                _table(f"{name}: {group.hosts:,} hosts", summary.scenarios[name], columns)
                for name in group.scenarios
            ]
        if count > 1:
            parts.append(
                _table(f"{group.name}: {group.hosts:,} hosts, mean of {group.count}", group.means, columns)
            )
            for policy, differences in group.differences.items():
                overload = "{} points ({})".format(*change(differences["overloaded_host_time_pct"]))
                refused = "{} ({})".format(*change(differences["refused"], is_count=True))
                parts.append(Text(f"{policy} - {summary.baseline}: overload {overload}, refused {refused}"))
            parts.append(Text())
    if summary.agreement:
        title = Text("as-run against the measured load, in points of a host's capacity")
        parts.append(plain(*AGREEMENT, agreement_rows(summary.agreement), title, title_justify="left"))
    if any(len(group.scenarios) > 1 and group.differences for group in summary.groups):
        parts.append(Text(CAVEAT, "dim"))
    return Group(*parts, *conclusion(summary.answer, summary.problems))


def _table(title: str, by_policy: Mapping[str, Figures], columns: Mapping[str, Column]) -> Table:
    headings = [column.short.replace(" ", "\n", 1) for column in columns.values()]
    rows = ([policy, *cells(figures, columns)] for policy, figures in by_policy.items())
    caption = Text(f"{title} (simulated)")
    return plain(["Policy"], headings, rows, caption, title_justify="left", collapse_padding=True)
