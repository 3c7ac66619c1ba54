"""Child processes that never outlive the kit."""

from collections.abc import Sequence
from pathlib import Path


def tethered(command: Sequence[str | Path]) -> list[str]:
    """Wrap a command so that it gets SIGTERM when the thread that started it ends, even by SIGKILL."""
    return ["setpriv", "--pdeathsig", "TERM", "--", *map(str, command)]
