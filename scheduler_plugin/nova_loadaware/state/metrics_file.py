"""A file in Prometheus's text format, to which the processes of one machine add their counts."""

import fcntl
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

Series = dict[str, float]  # by name and labels, as they are written


class Family(NamedTuple):
    kind: str
    help: str
    series: tuple[str, ...] = ()  # what follows the family's name in those that start at 0


class MetricsFile:
    """The file is also the store, so counters outlast workers. Only series of `families` are kept."""

    def __init__(self, path: Path, families: Mapping[str, Family]) -> None:
        self.path, self._families = path, families

    def update(self, counts: Mapping[str, float], gauges: Series) -> None:
        """Raises OSError, and then nothing has been added."""
        self.path.parent.mkdir(mode=0o750, parents=True, exist_ok=True)
        with self.path.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            series = self.read()
            series |= {name: series[name] + count for name, count in counts.items()} | gauges
            lines = []
            for name, family in self._families.items():
                if own := [name + rest for rest in family.series or ("",) if name + rest in series]:
                    lines += [f"# HELP {name} {family.help}", f"# TYPE {name} {family.kind}"]
                    lines += (f"{each} {series[each]!r}" for each in own)
            partial = self.path.with_suffix(".partial")  # node-exporter reads only *.prom
            partial.write_text("\n".join([*lines, ""]))
            partial.chmod(0o644)
            partial.replace(self.path)

    def read(self) -> Series:
        """A file that is missing or damaged reads as one in which nothing has been counted."""
        zeros = {name + rest: 0.0 for name, family in self._families.items() for rest in family.series}
        try:
            lines = (line.rpartition(" ") for line in self.path.read_text().splitlines() if line[:1] != "#")
            found = {name: float(value) for name, _, value in lines}
        except (FileNotFoundError, ValueError):
            return zeros
        return zeros | found if all(map(math.isfinite, found.values())) else zeros
