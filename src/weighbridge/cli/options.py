"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Inventory = Annotated[
    Path, typer.Option("--inventory", "-i", help="The lab's inventory.", show_default="inventories/local")
]
