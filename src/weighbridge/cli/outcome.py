"""How a command that made a results folder ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rich.console import RenderableType

from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.terminal import show


def announce(page: Path, data: Path, as_json: bool, *for_people: RenderableType) -> None:
    """With --json, the output is the file `data` and nothing else."""
    if as_json:
        print(data.read_text("utf-8"), end="")
        return
    show(*for_people, f"Report: {page}")


def announce_results(folder: Path, as_json: bool, *for_people: RenderableType) -> None:
    announce(folder / "report.html", folder / "summary.json", as_json, *for_people)


@contextmanager
def reported_if_stopped(folder: Path, build_report: Callable[[], list[str]]) -> Iterator[None]:
    """What a stopped run has finished gets its report. `build_report` returns what the run lacks."""
    try:
        yield
    except (KeyboardInterrupt, WeighbridgeError) as error:
        if not isinstance(error, InputError):
            # There is nothing yet, or no room: the cause matters more.
            with suppress(WeighbridgeError, OSError):
                print(*build_report(), f"Report: {folder / 'report.html'}", sep="\n", file=sys.stderr)
        raise
