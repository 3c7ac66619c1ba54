"""The files of any results folder: written whole, and read only if they are undamaged."""

import csv
import io
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from weighbridge.errors import InputError, file_errors
from weighbridge.workloads.files import explain

Time = Annotated[float, Field(ge=0, le=1e11)]  # since 1970, and within what a calendar can show
_LARGEST = 1e100
# The defaults of these are for building a record. In place of a key that was lost, they would change figures.
_DECISIVE = {
    *("repetitions", "count", "judged_by", "billing_period_s", "trials", "placements", "factor", "level"),
    *("status", "error", "telemetry_missing", "fault", "launch_s"),
}
_Record = TypeVar("_Record", bound=BaseModel)


def write_whole(path: Path, text: str) -> None:
    """A kill or a full disk leaves the old file or the new one, never half of one."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")  # `report` may rebuild a run's meanwhile
    try:
        partial.write_text(f"{text}\n", encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, str], failure: str = "cannot hold results") -> None:
    """Each whole, and in the order given."""
    with file_errors(f"{folder}: {failure}"):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(folder / name, text)


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue().removesuffix("\n")


def read_record(path: Path, model: type[_Record]) -> _Record:
    with file_errors(path):
        content = path.read_bytes()
    try:
        record = model.model_validate_json(content)
    except ValidationError as error:
        raise InputError(explain(path, error)) from error

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            refuse(path, repeats("the key", (key for key, _ in pairs)))
        return found

    refuse(path, _misread(json.loads(content, object_pairs_hook=without_repeats), record.model_dump(), ""))
    return record


def _misread(stored: Any, understood: Any, where: str) -> Iterator[str]:
    """What a model lets pass, but no release has written."""
    if isinstance(stored, dict) and isinstance(understood, dict):
        for key, value in stored.items():
            if key in understood:
                yield from _misread(value, understood[key], f"{where}{key}.")
            else:
                yield f"{where}{key}: unknown key"
        yield from (
            f"{where}{key}: is missing" for key in understood if key in _DECISIVE and key not in stored
        )
    elif isinstance(stored, list) and isinstance(understood, list | tuple):
        for index, pair in enumerate(zip(stored, understood, strict=False)):
            yield from _misread(*pair, f"{where}{index}.")
    elif isinstance(understood, int | float) and (
        type(stored) not in ((bool,) if isinstance(understood, bool) else (int, float))
        or not abs(understood) < _LARGEST
    ):
        yield f"{where[:-1]}: cannot be {json.dumps(stored)}"


def refuse(path: Path, faults: Iterable[str]) -> None:
    """Stops at the first, so a later check may rely on those before it."""
    for fault in faults:
        raise InputError(f"{path}: {fault}")


def repeats(what: str, values: Iterable[object]) -> Iterator[str]:
    return (
        f"{what} {value!r} is there {times} times" for value, times in Counter(values).items() if times > 1
    )
