"""Versioned YAML files, read into pydantic models with errors that name the line and the key."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from weighbridge.errors import InputError
from weighbridge.inputs import read_yaml, yaml_nodes

Model = TypeVar("Model", bound=BaseModel)
# A value of metadata or of an extra spec, which may be left empty.
Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


def read_document(path: Path, model: type[Model], newest_format: int) -> Model:
    document = read_yaml(path) or {}
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")

    # Before anything else, since a newer format may have keys that this one would call unknown.
    version = document.pop(next((key for key in document if str(key).casefold() == "format"), ""), "1")
    if version not in [str(known) for known in range(1, newest_format + 1)]:
        raise InputError(
            f"{path}: this is format {version!r}, and this Weighbridge reads up to format {newest_format}"
        )
    try:
        return model.model_validate(document)
    except ValidationError as error:
        root = yaml_nodes(path)
        raise InputError("\n".join(_describe(path, root, fault) for fault in error.errors())) from error


def _describe(path: Path, root: yaml.Node | None, fault: Any) -> str:
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        cause = "unknown key"
    elif isinstance(fault["input"], str):
        cause += f", not {fault['input']!r}"
    if not fault["loc"]:
        return f"{path}: {cause}"
    return f"{path}, line {_line_of(root, fault['loc'])}: {'.'.join(map(str, fault['loc']))}: {cause}"


def _line_of(node: yaml.Node | None, keys: Sequence[str | int]) -> int:
    """The line of the deepest of the keys that the file has."""
    line = 0
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int):
            node = node.value[key]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value == key:
                    node, line = value, name.start_mark.line
                    break
            else:
                break
    return line + 1
