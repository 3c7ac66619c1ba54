"""Scenarios: hosts, requests for VMs, and what those VMs then demand. See docs/scenarios.md."""

from pathlib import Path

from weighbridge.scenario.cells import to_cell
from weighbridge.scenario.folder import read_folder, write
from weighbridge.scenario.model import RESOURCES, About, Scenario
from weighbridge.scenario.validation import build

__all__ = ["RESOURCES", "About", "Scenario", "build", "load", "to_cell", "write"]


def load(source: str | Path) -> Scenario:
    """Read a scenario folder."""
    return read_folder(Path(source))
