"""Values of an inventory that YAML changes before Ansible sees them: `010`, `1.10`, `NO`, `1:30`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from weighbridge.model.findings import Finding
from weighbridge.topology.sources import source_of

_OTHER_BASE = re.compile(r"[-+]?(0[0-7_]+|[0-9_]+(:[0-9.]+)+)")
_HOLD_TEXT = ("extra_specs", "metadata", "properties", "hosts")
_ARE_TEXT = re.compile(r"id|description|network|.*_(name|network|host|lab|password|username)")
# Their readers take `yes` as `true`, and `0.50` as `0.5`.
_ARE_PARSED = re.compile(r"(loadaware|hw|hw_rng|hw_video|quota):.*|(hw|os|img)_.*|.*_(multiplier|ratio)")


def changes(file: Path, key: yaml.Node, value: yaml.Node, is_the_kits: bool = True) -> Iterator[Finding]:
    """In one variable. Of another than the kit's, it is not known where its value ends up."""
    for node, name, is_text in _scalars(value, (str(key.value),), set()):
        read = _as_ansible_reads(node)
        spelt = str(read).lower() if isinstance(read, bool) else "" if read is None else str(read)
        is_other_number = _OTHER_BASE.fullmatch(node.value) and spelt != node.value.lstrip("0").rjust(1, "0")
        is_text = is_text or (not is_the_kits and isinstance(read, float))
        if spelt != node.value and (is_text or is_other_number):
            is_slight = spelt == node.value.lower() or not is_the_kits
            advice = "put it in quotes" if is_text else "write the number that you mean in plain digits"
            cause = f"YAML reads {node.value} as {spelt or 'nothing'}; {advice}"
            if re.search("password|secret|token", name):
                cause = f"YAML changes the value of {name}; put it in quotes"
            yield Finding("warning" if is_slight else "error", cause, source=source_of(file, node))


def _as_ansible_reads(node: yaml.Node) -> Any:
    if node.tag.rpartition(":")[2] not in ("int", "float", "bool", "null", "timestamp"):
        return node.value
    try:
        return yaml.constructor.SafeConstructor().construct_object(node)
    except ValueError:
        return "a date that does not exist"


def _scalars(node: yaml.Node, keys: tuple[str, ...], seen: set[int]) -> Iterator[tuple[yaml.Node, str, bool]]:
    """Each with its key, and whether it is used as text, as every key is. An alias is followed once."""
    if id(node) in seen:
        return
    seen.add(id(node))
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield key, "", True
            yield from _scalars(value, keys if key.value == "<<" else (*keys, str(key.value)), seen)
    elif isinstance(node, yaml.SequenceNode):
        for each in node.value:
            yield from _scalars(each, keys, seen)
    else:
        is_held = any(key in _HOLD_TEXT for key in keys[2:])
        is_text = not _ARE_PARSED.fullmatch(keys[-1]) if is_held else bool(_ARE_TEXT.fullmatch(keys[-1]))
        is_unset = node.tag.endswith(":null") and (not is_held or keys[-1] in _HOLD_TEXT)
        yield node, keys[-1], is_text and not is_unset and "kolla_globals" not in keys
