"""What an inventory's files say and Ansible would not pass on: a skipped file, a stray or misspelt name."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from nova_loadaware.options import OPTIONS
from weighbridge.inputs import read_yaml
from weighbridge.inputs.inventories import VariablesFile, hosts_files, variables_files
from weighbridge.model.findings import Finding, Source
from weighbridge.model.inventory import OF_THE_CONTROLLER, Variables
from weighbridge.model.names import CAPS, GROUPS, SIZES
from weighbridge.paths import COLLECTION
from weighbridge.topology import spelling
from weighbridge.topology.sources import nodes, pairs, source_of

_KITS_PREFIX = re.compile(r"(topology|testbed|existing|loadaware|weighbridge)_\w+")
_OF_HOSTS = ("capacity", "hardware")
_OF_ALL = frozenset(vars(Variables())) - set(OF_THE_CONTROLLER)
# Ansible's and Kolla's own variables whose names are near to ours.
_LIKE_OURS = ("prometheus_scrape_interval", "kolla_group", "ansible_port", "ansible_become_exe")
_INSIDE = {
    **{option.name: "loadaware_options" for option in OPTIONS if not option.name.startswith("prometheus_")},
    "prometheus_url": "loadaware_options",
    **dict.fromkeys(CAPS, "capacity or loadaware_options"),
    **dict.fromkeys(SIZES, "capacity or hardware"),
    "ssd": "hardware",
}


@dataclass(frozen=True)
class _Variable:
    file: Path
    owner: str  # a group or a host
    key: yaml.Node
    value: yaml.Node


@cache
def _role_defaults() -> dict[str, Any]:
    files = sorted(COLLECTION.glob("roles/*/defaults/main.yml"))
    return {name: value for file in files for name, value in read_yaml(file).items()}


def role_default(name: str) -> Any:
    return _role_defaults()[name]


def review(inventory: Path, groups: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    found = []
    for file in variables_files(inventory):
        if not (why := file.why_skipped or _why_unowned(file, groups)):
            found += [_Variable(file.path, file.owner, *pair) for pair in pairs(nodes(file.path))]
        elif file.path.suffix.casefold() not in (".md", ".rst", ".bak", ".orig", ".example"):
            yield Finding("warning", f"Ansible skips this file: {why}", source=Source(str(file.path)))
    for path in hosts_files(inventory):
        top = {str(name.value): group for name, group in pairs(nodes(path))}
        for name, group in top.items() if "plugin" not in top else ():
            found += _in_group(path, name, group)
    yield from _groups(groups)
    known = {*_OF_ALL, *_OF_HOSTS, *_role_defaults()}
    templates = " ".join(re.findall(r"\{[{%].*?[}%]\}", _text_of(found), re.DOTALL))
    used = set(re.findall(r"\w+", templates))
    for each in found:
        name = str(each.key.value)
        if cause := _why_unread(name, each.owner) if name in known or name not in used else None:
            yield Finding("warning", cause, source=source_of(each.file, each.key))
        if name in known or name in used:
            yield from spelling.changes(each.file, each.key, each.value, is_the_kits=name in known)


def _text_of(variables: Sequence[_Variable]) -> str:
    return " ".join(file.read_text("utf-8", "replace") for file in {each.file for each in variables})


def _in_group(file: Path, name: str, group: yaml.Node) -> Iterator[_Variable]:
    for section, content in pairs(group):
        for key, value in pairs(content):
            if section.value == "vars":
                yield _Variable(file, name, key, value)
            elif section.value == "hosts":
                yield from (_Variable(file, str(key.value), *pair) for pair in pairs(value))
            elif section.value == "children":
                yield from _in_group(file, str(key.value), value)
        if section.value not in ("vars", "hosts", "children", "<<"):
            yield _Variable(file, "", section, content)


def _closest(name: str, known: Sequence[str] | frozenset[str] | set[str], cutoff: float = 0.85) -> str | None:
    return next(iter(difflib.get_close_matches(name.casefold(), sorted(known), 1, cutoff)), None)


def _why_unowned(file: VariablesFile, groups: Mapping[str, Sequence[str]]) -> str | None:
    kind, owners = "group", set(groups)
    if file.folder == "host_vars":
        kind, owners = "host", {*groups["all"], "localhost"}
    if file.owner in owners:
        return None
    if file.path.name == file.owner and (stem := file.path.stem) in owners:
        return f"name it {stem}.yml"
    close = _closest(file.owner, owners, 0.8)
    return f"the inventory has no {kind} {file.owner}" + (f"; did you mean {close}?" if close else "")


def _groups(groups: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    for name in groups:
        if name in _OF_ALL:
            cause = "is read as a group of hosts; as a variable, it belongs in group_vars/all"
            yield Finding("warning", cause, (name,))
        elif name not in GROUPS and (close := _closest(name, GROUPS)) and not groups.get(close):
            yield Finding("warning", f"the kit uses no group {name}; did you mean {close}?", (name,))


def _why_unread(name: str, owner: str) -> str | None:
    if not owner:
        return f"Ansible skips {name}, since a group has only hosts, vars and children"
    if name in _OF_ALL:
        return None if owner in ("all", "localhost") else f"{name} is read only from the group all"
    if name == "prometheus_scrape_interval" and owner == "all":
        return f"Kolla's own default outranks {name} here; it belongs in kolla_globals"
    if name in _OF_HOSTS or name in _role_defaults():
        return None
    return _why_unknown(name)


@cache
def _why_unknown(name: str) -> str | None:
    if name in _INSIDE:
        return f"nothing reads {name} here; it belongs in {_INSIDE[name]}"
    known = {*_OF_ALL, *_OF_HOSTS, *_role_defaults(), "ansible_host", "ansible_user", "ansible_become"}
    is_like_ours = _KITS_PREFIX.fullmatch(name.casefold().replace("-", "_"))
    if name in known or name in _LIKE_OURS:
        return None
    close = (
        f"topology_{name}"
        if f"topology_{name}" in known
        else _closest(name, known, 0.7 if is_like_ours else 0.87)
    )
    if close or is_like_ours:
        return f"nothing reads {name}" + (f"; did you mean {close}?" if close else "")
    return None
