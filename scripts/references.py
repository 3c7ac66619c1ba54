"""Rewrites docs/reference/ and the end of each role's README from the source. scripts/generate runs it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import typer.main
import yaml

from nova_loadaware.options import OPTIONS
from weighbridge.cli import app
from weighbridge.paths import PROJECT

FOLDER = PROJECT / "docs" / "reference"
ROLES = sorted((PROJECT / "roles").iterdir())
_SHARED_ABOVE = 5  # commands
_NOTICE = "<!-- Written by scripts/generate. Change the source instead. -->"


def _table(headings: str, rows: Iterable[Iterable[str]]) -> list[str]:
    def cell(text: str) -> str:
        return re.sub(r"(<\w+>)", r"`\1`", " ".join(text.split())).replace("|", r"\|")

    lines = [f"| {' | '.join(map(cell, row))} |" for row in rows]
    return (
        [f"| {' | '.join(headings.split())} |", "|---" * len(headings.split()) + "|", *lines, ""]
        if lines
        else []
    )


def _spelt(value: object) -> str:
    if value is None or value in ("", [], {}):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _parameter(each: Any) -> tuple[str, str, str]:
    names = (
        [*each.opts, *each.secondary_opts]
        if each.param_type_name == "option"
        else [each.metavar or each.name.upper()]
    )
    if each.required or isinstance(each.show_default, str):
        default = "required" if each.required else each.show_default
    else:
        default = "" if each.default is False else _spelt(each.default)
    variable = f" Also `${each.envvar}`." if each.envvar else ""
    return ", ".join(f"`{name}`" for name in names), default, (each.help or "") + variable


def _commands(group: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        yield from (
            _commands(command, f"{above}{name} ")
            if hasattr(command, "commands")
            else [(above + name, command)]
        )


def commands() -> Iterator[str]:
    found = dict(_commands(typer.main.get_command(app)))
    rows = {name: list(map(_parameter, command.params)) for name, command in found.items()}
    shared = [row for row, times in Counter(chain(*rows.values())).items() if times > _SHARED_ABOVE]
    yield "`weighbridge --version` prints the version, and `--install-completion` sets up your shell."
    yield "[Scripting](../scripting.md) has the exit codes and the environment's variables."
    yield "Many commands share these options:\n"
    yield from _table("Argument Default Meaning", shared)
    for name, command in found.items():
        also = ", ".join(row[0].partition(",")[0] for row in rows[name] if row in shared)
        yield from (f"## `{name}`", "", command.help + f" It takes the shared {also}." * bool(also), "")
        yield from _table("Argument Default Meaning", (row for row in rows[name] if row not in shared))


def options() -> Iterator[str]:
    yield "All are in `[loadaware]`. `oslo-config-generator --namespace nova_loadaware` prints the queries.\n"
    rows = (
        (
            f"`{each.name}`",
            "for node-exporter" if each.name.endswith("_query") else _spelt(each.default),
            each.help or "",
        )
        for each in OPTIONS
    )
    yield from _table("Option Default Meaning", rows)


def _entries(role: Path) -> dict[str, Any]:
    return dict(yaml.safe_load((role / "meta/argument_specs.yml").read_bytes())["argument_specs"])


def roles() -> Iterator[str]:
    yield "Each role's page has an example and its variables.\n"
    rows = (
        (f"[`{role.name}`](../../roles/{role.name}/README.md)", _entries(role)["main"]["short_description"])
        for role in ROLES
    )
    yield from _table("Role Task", rows)


def _entry(name: str, spec: dict[str, Any]) -> tuple[str, str, str]:
    task = f"{spec['short_description']}. {spec.get('description', '')}"
    return f"`{name}`", task, ", ".join(f"`{each}`" for each in spec.get("options", ()))


def _readme(role: Path) -> Iterator[str]:
    """What stands above the notice is kept."""
    yield (role / "README.md").read_text("utf-8").partition(_NOTICE)[0] + _NOTICE
    entries = _entries(role)
    options = {name: each for spec in entries.values() for name, each in spec.get("options", {}).items()}
    rows = (
        (
            f"`{name}`",
            "required" if each.get("required") else _spelt(each.get("default")),
            each["description"],
        )
        for name, each in options.items()
    )
    yield from _table("Variable Default Meaning", rows)
    if len(entries) > 1:
        yield "`tasks_from` chooses an entry. A variable is required only by entries that name it.\n"
        yield from _table("Entry Task Variables", (_entry(name, spec) for name, spec in entries.items()))
    else:
        yield entries["main"].get("description", "")


def pages() -> dict[Path, str]:
    titles = {commands: "Commands", options: "Plugin options", roles: "Roles"}
    found = {
        FOLDER / f"{page.__name__}.md": [_NOTICE, f"# {title}\n", *page()] for page, title in titles.items()
    }
    found |= {role / "README.md": list(_readme(role)) for role in ROLES}
    return {path: "\n".join(lines).rstrip() + "\n" for path, lines in found.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
