"""How a command that made a results folder ends."""

from pathlib import Path

from rich.console import Console, RenderableType


def announce(page: Path, data: Path, as_json: bool, *for_people: RenderableType) -> None:
    """With --json, the output is the file `data` and nothing else."""
    if as_json:
        print(data.read_text("utf-8"), end="")
        return
    for each in for_people:
        Console(markup=False, highlight=False).print(each, soft_wrap=isinstance(each, str))
    print(f"Report: {page}")


def announce_results(folder: Path, as_json: bool, *for_people: RenderableType) -> None:
    announce(folder / "report.html", folder / "summary.json", as_json, *for_people)
