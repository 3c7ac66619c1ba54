"""Scenarios: hosts, requests for VMs, and what those VMs then demand. See docs/scenarios.md."""

from pathlib import Path

from weighbridge.errors import InputError
from weighbridge.paths import PROJECT
from weighbridge.scenario.cells import to_cell
from weighbridge.scenario.folder import read_folder, write
from weighbridge.scenario.generator import generate
from weighbridge.scenario.model import RESOURCES, About, Scenario
from weighbridge.scenario.validation import build

__all__ = [
    "DEFAULT",
    "RESOURCES",
    "About",
    "Scenario",
    "build",
    "each_in",
    "load",
    "shipped",
    "to_cell",
    "write",
]

_SHIPPED = PROJECT / "benchmarks" / "scenarios"
DEFAULT = _SHIPPED / "default.yml"


def shipped() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.yml"))


def load(source: str | Path, seed: int | None = None, draw: int = 0) -> Scenario:
    """Read a scenario folder, or generate from a recipe or a shipped one's name.

    `seed` replaces a recipe's own, and `draw` is added to that.
    """
    path = Path(source)
    if str(source) in shipped() and not _has_tables(path):  # a results folder may well have that name
        path = _SHIPPED / f"{source}.yml"
    if path.is_dir():
        if seed is not None:
            raise InputError(f"{path}: a scenario folder takes no seed; only a recipe (.yml) does")
        return read_folder(path)
    if not path.exists():
        raise InputError(f"{path}: no such folder or file; the shipped scenarios are {', '.join(shipped())}")
    describes_folder = path.stem.casefold() == "scenario" and _has_tables(path.parent)
    if describes_folder or path.suffix.casefold() not in (".yml", ".yaml"):
        raise InputError(f"{path}: name a scenario's folder, or a recipe (.yml)")
    return generate(path, seed, draw)


def each_in(source: str) -> list[str]:
    """A folder of scenario folders, such as a cloud's regions, stands for all of them."""
    if source in shipped() or _has_tables(path := Path(source)):
        return [source]
    return [str(inner) for inner in sorted(path.glob("[!.]*")) if _has_tables(inner)] or [source]


def _has_tables(folder: Path) -> bool:
    return any(path.name.casefold() == "hosts.csv" for path in folder.glob("*"))
