"""Reading the YAML files that users write: campaigns and workloads."""

from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from weighbridge.errors import InputError
from weighbridge.inputs import read_yaml
from weighbridge.paths import PROJECT
from weighbridge.user_model import UserModel

FORMAT = 1
BENCHMARKS = PROJECT / "benchmarks"
Model = TypeVar("Model", bound=UserModel)


def read(path: Path, model: type[Model]) -> Model:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected keys and values, such as `format: 1`")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise InputError(explain(path, error)) from error


def explain(path: Path | str, error: ValidationError) -> str:
    """A line for each fault: file, key, cause."""
    for fault in error.errors():
        # Alone, since a newer format may have keys that this one would call unknown.
        if fault["loc"] == ("format",) and str(fault["input"]).isdecimal() and int(fault["input"]) > FORMAT:
            return f"{path}: format: {fault['input']} is newer than this release reads: upgrade Weighbridge"
    lines = []
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"]
        lines.append(": ".join(filter(None, (str(path), key, cause.removeprefix("Value error, ")))))
    return "\n".join(lines)


def yaml_files(folder: Path) -> list[Path]:
    """`web.yml` comes before `web.yaml` and `web.YML`."""
    found = (path for path in folder.glob("[!.]*") if path.suffix.casefold() in (".yml", ".yaml"))
    return sorted(filter(Path.is_file, found), key=lambda path: (path.stem, path.suffix != ".yml"))


def names_in(*folders: Path) -> str:
    return ", ".join(sorted({path.stem for folder in folders for path in yaml_files(folder)}))
