"""Read and write the scenario folder."""

import dataclasses
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from weighbridge.errors import InputError, file_errors
from weighbridge.inputs import read_bytes
from weighbridge.scenario.cells import join_names, join_pairs, suggestion, to_cell
from weighbridge.scenario.documents import read_document
from weighbridge.scenario.model import DEMAND, FORMAT, HOSTS, MEASURED, REQUESTS, About, Column, Scenario
from weighbridge.scenario.tables import Table, read_table
from weighbridge.scenario.validation import assemble

TABLES = {"hosts.csv": HOSTS, "requests.csv": REQUESTS, "demand.csv": DEMAND}
_MEASURED = "measured.csv"
_SPELLINGS: dict[str, Callable[[Any], str]] = {"text": str, "names": join_names, "pairs": join_pairs}


def read_folder(folder: Path) -> Scenario:
    about_file = _find(folder, "scenario.yml", "scenario.yaml")
    about = read_document(about_file, About, FORMAT) if about_file else About()
    tables = [_read(folder, name) for name in TABLES]
    if path := _find(folder, _MEASURED):
        tables.append(read_table(str(path), read_bytes(path), MEASURED))
    scenario = assemble(folder.resolve().name, about, str(about_file), *tables)
    skipped = [
        f"{path}: is not read{near}"
        for path in ([] if about_file else sorted(folder.iterdir()))
        if (near := suggestion(path.name, ["scenario.yml"]))
    ]
    return dataclasses.replace(scenario, warnings=(*skipped, *scenario.warnings))


def _find(folder: Path, *names: str) -> Path | None:
    with file_errors(folder):
        found = sorted(path for path in folder.iterdir() if path.name.casefold() in names)
    if len(found) > 1:
        raise InputError(f"{folder}: has both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else None


def _read(folder: Path, name: str) -> Table:
    path = _find(folder, name)
    if path is None:
        raise InputError(f"{folder}: has no {name}; a scenario folder holds {', '.join(TABLES)}")
    return read_table(str(path), read_bytes(path), TABLES[name])


def require_vacant(folder: Path) -> None:
    """Lets a command refuse its --out before it does any slow work."""
    with file_errors(folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder}: exists already; name a new or empty folder")


def write(scenario: Scenario, folder: Path) -> None:
    """Write a new folder, whole or not at all."""
    require_vacant(folder)
    target = folder.resolve()
    about = {"format": FORMAT, **scenario.about.model_dump(exclude_defaults=True)}
    frames = (scenario.hosts, scenario.requests, scenario.demand, scenario.measured)
    with file_errors(f"{folder}: cannot write the scenario"):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".weighbridge-", dir=target.parent) as scratch:
            draft = Path(scratch, "scenario")  # unlike its parent, it gets the user's usual permissions
            draft.mkdir()
            (draft / "scenario.yml").write_bytes(
                yaml.safe_dump(about, sort_keys=False, allow_unicode=True, encoding="utf-8")
            )
            for (name, columns), frame in zip((TABLES | {_MEASURED: MEASURED}).items(), frames, strict=True):
                if frame is not None:
                    _spelt(frame, columns).to_csv(draft / name, index=False, lineterminator="\n")
            draft.rename(target)  # fails if the folder has gained files meanwhile


def _spelt(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """The table as it is written: without the optional columns that say nothing."""
    spelt = {}
    for column in columns:
        values = frame[column.name]
        if not column.numeric:
            values = values.map(_SPELLINGS[column.kind]).map(to_cell)
        elif column.kind == "seconds":
            values = values.replace(np.inf, np.nan)
            if (values.dropna() % 1 == 0).all():
                values = values.astype("Int64")
        implied = frame["vcpus"] if columns is HOSTS and column.name == "cpu_cores" else column.default
        if column.required or not (values.isna() | (values == implied)).all():
            spelt[column.name] = values
    return pd.DataFrame(spelt, copy=False)
