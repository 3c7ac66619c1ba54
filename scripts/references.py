"""Rewrites docs/reference/ from the source. scripts/generate runs it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import typer.main
import yaml

from nova_loadaware.options import OPTIONS
from weighbridge.cli import app
from weighbridge.paths import PROJECT

FOLDER = PROJECT / "docs" / "reference"
_NOTICE = "<!-- Written by scripts/generate. Change the source instead. -->"


def _table(headings: str, rows: Iterable[Iterable[str]]) -> list[str]:
    def cell(text: str) -> str:
        return re.sub(r"(<\w+>)", r"`\1`", " ".join(text.split())).replace("|", r"\|")

    lines = [f"| {' | '.join(map(cell, row))} |" for row in rows]
    return [f"| {' | '.join(headings.split())} |", "|---|---|---|", *lines, ""] if lines else []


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


def _commands(group: Any, above: str) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _commands(command, f"{above}{name} ")
        else:
            yield from (f"## `{above}{name}`", "", command.help, "")
            yield from _table("Argument Default Meaning", map(_parameter, command.params))


def commands() -> Iterator[str]:
    yield "`weighbridge --version` prints the version, and `--install-completion` sets up your shell."
    yield "[Scripting](../scripting.md) has the exit codes and the environment's variables.\n"
    yield from _commands(typer.main.get_command(app), "")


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


def roles() -> Iterator[str]:
    yield "[Using the roles](../scripting.md#the-roles) shows them in a playbook of your own.\n"
    for path in sorted(PROJECT.glob("roles/*/meta/argument_specs.yml")):
        for entry, spec in yaml.safe_load(path.read_bytes())["argument_specs"].items():
            role = path.parents[1].name
            yield f"## `{role}`\n" if entry == "main" else f"### `{role}`, with `tasks_from: {entry}`\n"
            yield f"{spec['short_description']}. {spec.get('description', '')}".strip() + "\n"
            rows = (
                (
                    f"`{name}`",
                    "required" if each.get("required") else _spelt(each.get("default")),
                    each["description"],
                )
                for name, each in spec.get("options", {}).items()
            )
            yield from _table("Variable Default Meaning", rows)


def pages() -> dict[str, str]:
    titles = {commands: "Commands", options: "Plugin options", roles: "Role variables"}
    return {
        f"{page.__name__}.md": "\n".join([_NOTICE, f"# {title}\n", *page()]).rstrip() + "\n"
        for page, title in titles.items()
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
