"""Output for people. A user's names stay text: brackets in them are no markup, and colons no emoji."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table
from rich.text import Text


def plain(
    words: Sequence[str],
    numbers: Sequence[str],
    rows: Iterable[Sequence[str]],
    title: str | Text = "",
    **look: Any,
) -> Table:
    drawn = Table(
        *(Column(Text(name), overflow="fold") for name in words),
        *(Column(Text(name), justify="right", overflow="fold") for name in numbers),
        title=title,
        box=box.SIMPLE_HEAD,
        **look,
    )
    for row in rows:
        drawn.add_row(*map(Text, row))
    return drawn


def show(*parts: RenderableType, style: str | None = None) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for each in parts:
        console.print(each, style=style, soft_wrap=isinstance(each, str))
