"""Progress for long steps: a bar, or a line for each stage and a spinner with the present step."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column


@contextmanager
def bar(title: str) -> Iterator[Callable[[float, int], None]]:
    """Gives a function that takes how many are done, and of how many."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as drawn:
        task = drawn.add_task(title)
        yield lambda done, total: drawn.update(task, completed=done, total=total)


class Stages:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        text = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True))
        columns = (SpinnerColumn(), TimeElapsedColumn(), text)
        self._spinner = Progress(*columns, console=self._console, transient=True, refresh_per_second=2)
        self._task = self._spinner.add_task("", total=None)
        self._started = time.monotonic()
        self._stage = ""

    def __enter__(self) -> "Stages":
        if self._console.is_terminal:
            self._spinner.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._spinner.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves the terminal to another program."""
        self.__exit__()
        yield
        self.__enter__()

    def __call__(self, stage: str, step: str = "") -> None:
        if stage != self._stage:
            self._stage = stage
            self._line(stage)
        self.step(step or stage)

    def step(self, text: str) -> None:
        self._spinner.update(self._task, description=text)

    def _line(self, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self._started), 60)
        self._console.print(f"{minutes:3}:{seconds:02} {text}", soft_wrap=True)
