"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from weighbridge.errors import InputError

_UNITS_S = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}

Inventory = Annotated[
    Path, typer.Option("--inventory", "-i", help="The lab's inventory.", show_default="inventories/local")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


def seconds(option: str, text: str) -> int:
    if not (match := re.fullmatch(r"([0-9]+)([smhdw])", text)):
        raise InputError(f"{option} is {text!r}; give a whole number and a unit, such as 30s, 5m, 12h or 7d")
    return int(match[1]) * _UNITS_S[match[2]]
