"""Progress for long steps: a line for each stage, and a spinner with the present step."""

import time
from types import TracebackType

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column


class Stages:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False)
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

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._console.is_terminal:
            self._spinner.stop()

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
