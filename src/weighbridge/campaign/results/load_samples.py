"""A trial's host_load.csv."""

import csv
import io
from collections.abc import Container
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, TypeAdapter, ValidationError

from weighbridge.campaign.json_files import Time, csv_text, refuse, repeats, write_whole
from weighbridge.errors import InputError, file_errors
from weighbridge.workloads.definition import Resource
from weighbridge.workloads.files import explain


class LoadSample(BaseModel):
    time: Time
    host: str
    resource: Resource
    load: FiniteFloat | None


def write_samples(path: Path, samples: list[LoadSample]) -> None:
    write_whole(path, csv_text([LoadSample.model_fields, *(dict(each).values() for each in samples)]))


def read_samples(path: Path, hosts: Container[str]) -> list[LoadSample]:
    samples = _parsed(path)
    refuse(path, (f"run.json has no host {each.host!r}" for each in samples if each.host not in hosts))
    refuse(path, repeats("the sample", ((each.time, each.host, each.resource) for each in samples)))
    return samples


def _parsed(path: Path) -> list[LoadSample]:
    columns = list(LoadSample.model_fields)
    with file_errors(path):
        text = path.read_text("utf-8-sig", errors="replace")
    try:
        rows = [row for row in csv.reader(io.StringIO(text)) if row]
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error
    if rows[:1] != [columns] or any(len(row) != len(columns) for row in rows) or not text.endswith("\n"):
        raise InputError(f"{path}: is cut short, or its columns are not {', '.join(columns)}")
    try:
        return TypeAdapter(list[LoadSample]).validate_python(
            [{key: cell or None for key, cell in zip(columns, row, strict=True)} for row in rows[1:]]
        )
    except ValidationError as error:
        raise InputError(explain(path, error).splitlines()[0]) from error
