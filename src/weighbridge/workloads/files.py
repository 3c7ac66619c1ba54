"""Reading the YAML files that users write: campaigns and workloads."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from weighbridge.errors import InputError
from weighbridge.paths import PROJECT

FORMAT = 1
BENCHMARKS = PROJECT / "benchmarks"


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Model = TypeVar("Model", bound=Strict)


def read(path: Path, model: type[Model]) -> Model:
    try:
        with path.open("rb") as file:
            content = yaml.safe_load(file)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values, such as `format: 1`")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise InputError(explain(path, error)) from error


def explain(path: Path, error: ValidationError) -> str:
    """A line for each fault: file, key, cause."""
    for fault in error.errors():
        # Alone, since a newer format may have keys that this one would call unknown.
        if fault["loc"] == ("format",) and type(fault["input"]) is int and fault["input"] > FORMAT:
            return f"{path}: format: {fault['input']} is newer than this release reads: upgrade Weighbridge"
    lines = []
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        lines.append(": ".join(filter(None, (str(path), key, cause.removeprefix("Value error, ")))))
    return "\n".join(lines)


def names_in(*folders: Path) -> str:
    return ", ".join(sorted({path.stem for folder in folders for path in folder.glob("*.yml")}))
