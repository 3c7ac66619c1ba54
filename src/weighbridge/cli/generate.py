"""`weighbridge generate`"""

from pathlib import Path
from typing import Annotated

import typer

from weighbridge.cli.importing import Out, save_scenario
from weighbridge.errors import InputError


def generate(
    recipe: Annotated[str, typer.Argument(help="A recipe (.yml), or the name of a shipped one.")],
    out: Out,
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the recipe's own seed.")] = None,
) -> None:
    """Make a seeded synthetic scenario from a small YAML file."""
    from weighbridge.scenario import load, shipped

    if Path(recipe).is_dir() and recipe not in shipped():
        raise InputError(f"{recipe}: is a folder; name a recipe (.yml)")
    save_scenario(lambda: load(recipe, seed), out)
