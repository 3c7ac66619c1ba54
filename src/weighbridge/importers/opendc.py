"""Turn an OpenDC workload into a scenario. Unlike the other traces, it has real arrivals."""

import io
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from weighbridge.errors import InputError, file_errors
from weighbridge.importers.fleets import DISK_GB_PER_VCPU, given_hosts, made_up_hosts
from weighbridge.importers.notes import counted
from weighbridge.inputs import read_bytes
from weighbridge.scenario import About, Scenario, build

SAMPLING_INTERVAL_S = 60  # the plugin's default
_TASKS = ("id", "submission_time", "duration", "cpu_count", "cpu_capacity", "mem_capacity")
_FRAGMENTS = ("id", "duration", "cpu_usage")
_KB_PER_MB = 1000  # as OpenDC's own loader has it, though its manual says MB


def import_opendc(folder: Path, *, hosts_file: Path | None = None, host_count: int | None = None) -> Scenario:
    hosts = given_hosts(hosts_file, host_count)
    tasks, fragments = _read(folder, "tasks", _TASKS), _read(folder, "fragments", _FRAGMENTS)
    if tasks["id"].duplicated().any():
        raise InputError(f"{folder}: has the task {tasks['id'][tasks['id'].duplicated()].iloc[0]} twice")
    tally: Counter[str] = Counter()
    usable = (tasks[["duration", "cpu_count", "cpu_capacity"]] > 0).all(axis=1) & tasks["id"].isin(
        fragments["id"]
    )
    tally["Tasks dropped for having no duration, CPU or fragments"] = (~usable).sum()
    if (tasks := tasks[usable].reset_index(drop=True)).empty:
        raise InputError(f"{folder}: no task has a duration, CPUs and fragments")
    requests = pd.DataFrame(
        {
            "vm": tasks["id"],
            "arrival_s": (tasks["submission_time"] - tasks["submission_time"].min()) / 1000,
            "lifetime_s": tasks["duration"] / 1000,
            "vcpus": tasks["cpu_count"],
            "ram_mb": np.ceil(tasks["mem_capacity"] / _KB_PER_MB).clip(lower=1),
            "disk_gb": DISK_GB_PER_VCPU * tasks["cpu_count"],
        }
    )
    demand = _demand(tasks, requests["arrival_s"].to_numpy(), fragments, tally)
    notes = ["Each task is a VM that starts when it was submitted. The trace has CPU load only."]
    if hosts is None:
        hosts, note = made_up_hosts(requests, host_count, _most_at_once(requests))
        notes.append(note)
    about = About(
        title=f"OpenDC workload {folder.resolve().name}",
        credit="a workload in the format of OpenDC (AtLarge Research)",
        notes=notes + counted(tally),
        sampling_interval_s=SAMPLING_INTERVAL_S,
    )
    return build(folder.name, hosts, requests, demand, about)


def _read(folder: Path, table: str, columns: Sequence[str]) -> pd.DataFrame:
    """Times become milliseconds."""
    with file_errors(folder):
        found = [path for path in folder.iterdir() if path.name.casefold().endswith(f"{table}.parquet")]
    if len(found) != 1:
        raise InputError(f"{folder}: needs one file named *{table}.parquet, and has {len(found)}")
    try:
        frame = pd.read_parquet(io.BytesIO(read_bytes(found[0]))).rename(columns=str.casefold)
    except (ValueError, OSError) as error:
        raise InputError(f"{found[0]}: is not a Parquet file: {error}") from error
    if lacking := [column for column in columns if column not in frame]:
        raise InputError(f"{found[0]}: missing column {', '.join(lacking)}")
    read: dict[str, pd.Series] = {"id": frame["id"].astype(str)}
    for column in columns[1:]:
        values = frame[column]
        if values.dtype.kind in "mM":
            values = values.dt.as_unit("ms").astype("int64").where(values.notna())
        read[column] = values = pd.to_numeric(values, errors="coerce").astype(float)
        if len(wrong := np.flatnonzero(~(values >= 0))):
            raise InputError(f"{found[0]}, row {wrong[0] + 1}: {column} is not a number from 0 up")
    return pd.DataFrame(read)


def _demand(
    tasks: pd.DataFrame, arrival_s: np.ndarray, fragments: pd.DataFrame, tally: Counter[str]
) -> pd.DataFrame:
    """A task's fragments follow one another, in the order of the file."""
    rows = pd.Index(tasks["id"]).get_indexer(pd.Index(fragments["id"]))
    kept = (rows >= 0) & (fragments["duration"] > 0).to_numpy()
    tally["Fragments dropped for having no task or no duration"] = (~kept).sum()
    rows, fragments = rows[kept], fragments[kept]
    start_ms = (fragments["duration"].groupby(rows).cumsum() - fragments["duration"]).to_numpy()
    share = fragments["cpu_usage"].to_numpy() / tasks["cpu_capacity"].to_numpy()[rows]
    tally["Fragments with CPU clamped to the task's capacity"] = (share > 1).sum()
    cores = (np.minimum(share, 1) * tasks["cpu_count"].to_numpy()[rows]).round(3)
    demand = pd.DataFrame(
        {
            "vm": pd.Categorical.from_codes(rows, pd.Index(tasks["id"])),
            "time_s": (arrival_s[rows] + start_ms / 1000).round(3),
            "cpu_cores": cores,
        }
    )
    changes = demand["cpu_cores"].groupby(rows).diff() != 0  # a sample holds until the next
    return demand[changes].assign(ram_mb=0, disk_mbyte_s=0, net_mbit_s=0)


def _most_at_once(requests: pd.DataFrame) -> pd.Series:
    sizes = requests[["vcpus", "ram_mb", "disk_gb"]]
    leaving = (-sizes).set_index(requests["arrival_s"] + requests["lifetime_s"])
    return pd.concat([leaving, sizes.set_index(requests["arrival_s"])]).groupby(level=0).sum().cumsum().max()
