"""`weighbridge init`."""

import re
import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from weighbridge.errors import InputError, file_errors
from weighbridge.paths import PROJECT

_STARTER = Path(__file__).parents[1] / "starter"


def testbed_name(folder: Path) -> str:
    words = re.sub(r"[^a-z0-9]+", "-", folder.resolve().name.lower())
    return words.lstrip("-0123456789")[:24].rstrip("-") or "lab"


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Made if it is missing.")],
    like: Annotated[
        str, typer.Option(help="The kit's inventory to start from: local, regions, multinode or existing.")
    ] = "local",
) -> None:
    """Start a project of your own, with an inventory and campaigns."""
    shipped = {path.name: path for path in (PROJECT / "inventories").iterdir()}
    if like not in shipped:
        raise InputError(f"--like is {like!r}; choose from {', '.join(sorted(shipped))}")
    parts = {folder / "inventory": shipped[like], folder / "campaigns": _STARTER / "campaigns"}
    if taken := [str(path) for path in parts if path.exists()]:
        raise InputError(f"{taken[0]} exists already, so nothing was written")
    with file_errors(folder):
        for path, source in parts.items():
            shutil.copytree(source, path, copy_function=shutil.copyfile)
        settings = folder / "inventory" / "group_vars" / "all" / "testbed.yml"
        named = f'testbed_name: "{testbed_name(folder)}"'  # quoted, or a folder called `no` would be false
        settings.write_text(re.sub(r"(?m)^testbed_name: \S+", named, settings.read_text("utf-8")), "utf-8")
    print(f"Made {folder}. Next:\n  cd {shlex.quote(str(folder))}\n  weighbridge check .")
    print("  weighbridge run campaigns/mine.yml -i inventory")
