"""Turn tables into a Scenario, or say which row is wrong and why."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from weighbridge.errors import InputError
from weighbridge.scenario import doubts, eligibility
from weighbridge.scenario.cells import split_names, split_pairs
from weighbridge.scenario.model import DEMAND, HOSTS, LONGEST_S, MEASURED, REQUESTS, About, Column, Scenario
from weighbridge.scenario.tables import Table

LARGEST = 1e15  # whole numbers are exact below this


def build(
    name: str,
    hosts: pd.DataFrame,
    requests: pd.DataFrame,
    demand: pd.DataFrame,
    about: About | None = None,
    measured: pd.DataFrame | None = None,
) -> Scenario:
    """Make a scenario from tables in memory, with the same defaults and checks as for files."""
    tables = {"hosts": hosts, "requests": requests, "demand": demand}
    tables |= {} if measured is None else {"measured": measured}
    checked = (Table(f"{name}: {part}", frame.reset_index(drop=True)) for part, frame in tables.items())
    return assemble(name, about or About(), name, *checked)


def assemble(
    name: str,
    about: About,
    about_source: str,
    hosts: Table,
    requests: Table,
    demand: Table,
    measured: Table | None = None,
) -> Scenario:
    warnings = [
        f"{table.source}: ignored the {unknown}"
        for table, columns in ((hosts, HOSTS), (requests, REQUESTS), (demand, DEMAND), (measured, MEASURED))
        if table
        for unknown in table.unknown_columns(columns)
    ]
    if about.sampling_interval_s % 1:
        interval = f"sampling_interval_s is {about.sampling_interval_s:g}"
        raise InputError(f"{about_source}: {interval}; the plugin samples in whole seconds")
    zones = set(checked_hosts(hosts)["zone"])
    _check_requests(requests, zones, about.duration_s)
    _require_known(requests, "host", hosts.frame["host"], "hosts.csv")
    _require_known(requests, "server_group", about.server_groups, "server_groups in scenario.yml")
    if measured:
        _complete(measured, MEASURED)
        _require_known(measured, "host", hosts.frame["host"], "hosts.csv")
    arrivals = requests.frame.sort_values("arrival_s", kind="stable", ignore_index=True)
    _drop_samples(demand, requests.commented - set(arrivals["vm"]))
    samples = _ordered_samples(demand, arrivals["vm"])
    warnings += [
        *doubts.of_description(about_source, about, hosts.frame),
        *doubts.of_hosts(hosts),
        *doubts.of_requests(requests, hosts.frame),
        *eligibility.review(about, hosts.frame, requests),
        *doubts.of_demand(demand, samples, arrivals, hosts.frame),
    ]
    duration_s = about.duration_s or _natural_end(arrivals, samples, about.sampling_interval_s)
    seen = measured.frame if measured else None
    return Scenario(name, about, hosts.frame, arrivals, samples, float(duration_s), tuple(warnings), seen)


def _require_known(table: Table, column: str, known: Iterable[str], where: str) -> None:
    named = table.frame[column]
    table.refuse_any(
        ~named.isin({"", *known}), lambda row: f"unknown {column} {named.iloc[row]!r}, which {where} lacks"
    )


def _complete(table: Table, columns: Sequence[Column]) -> None:
    completed: dict[str, Any] = {}
    for column in columns:
        if column.required and column.name not in table.frame:
            raise InputError(f"{table.source}: missing column {column.name}")
        if column.numeric:
            completed[column.name] = _numbers(table, column)
        elif column.kind == "text":
            texts = _texts(table, column)
            completed[column.name] = texts if columns is DEMAND else texts.astype(str)
        else:
            completed[column.name] = _collections(table, column)
    table.frame = pd.DataFrame(completed, copy=False)


def _numbers(table: Table, column: Column) -> np.ndarray:
    if column.name not in table.frame:
        return np.full(len(table.frame), column.default, dtype=int if column.kind == "whole" else float)
    values = table.frame[column.name].to_numpy(float)

    def refuse(wrong: np.ndarray, cause: str) -> None:
        table.refuse_any(wrong, lambda row: f"{column.name} is {values[row]:.15g}, {cause}")

    empty = np.isnan(values)
    if column.default is None:
        table.refuse_any(empty, lambda row: f"{column.name} is empty")
    elif empty.any():
        values = np.where(empty, column.default, values)
    refuse(values < 0, "but must not be negative")
    if column.positive:
        refuse(values == 0, "but must be above 0")
    if column.kind == "seconds":
        advice = "times count from the scenario's start, and a VM that stays has an empty lifetime_s"
        refuse((values > LONGEST_S) & (values != column.default), f"which is over ten years; {advice}")
    else:
        refuse(values > LARGEST, "which is too large")
    if column.kind == "whole":
        refuse(values % 1 != 0, "but must be a whole number")
        return values.astype(np.int64)
    return values


def _texts(table: Table, column: Column) -> pd.Series:
    if column.name not in table.frame:
        return pd.Series(column.default, index=table.frame.index, dtype="category")
    texts = table.frame[column.name].astype("category")
    empty = texts.isna() | (texts == "")
    if column.default is None:
        table.refuse_any(empty, lambda row: f"{column.name} is empty")
        return texts
    return texts.astype(object).mask(empty, column.default)


def _collections(table: Table, column: Column) -> pd.Series:
    split, kind = (split_names, tuple) if column.kind == "names" else (split_pairs, dict)
    cells = table.frame[column.name] if column.name in table.frame else [""] * len(table.frame)
    values = []
    for row, cell in enumerate(cells):
        try:
            values.append(split(cell) if isinstance(cell, str) else kind(cell))
        except ValueError as error:
            table.refuse(row, f"{column.name}: {error}")
    return pd.Series(values, dtype=object)


def _check_names(table: Table, column: str, noun: str) -> None:
    names, vcpus = table.frame[column], table.frame["vcpus"]
    if names.empty:
        raise InputError(f"{table.source}: no rows; a scenario needs at least one {noun}")
    table.refuse_any(
        names.duplicated(),
        lambda row: (
            f"duplicate {noun} {names.iloc[row]!r}, "
            f"first in row {table.row_number(int(np.argmax(names == names.iloc[row])))}"
        ),
    )
    table.refuse_any(
        names.str.fullmatch(doubts.SUM_LABEL) & (2 * vcpus == vcpus.sum()),
        lambda row: f"{names.iloc[row]!r} is the sum of the other rows, not a {noun}; remove it",
    )


def checked_hosts(table: Table) -> pd.DataFrame:
    _complete(table, HOSTS)
    hosts = table.frame
    _check_names(table, "host", "host")
    table.refuse_any(hosts["reserved_ram_mb"] > hosts["ram_mb"], lambda _: "reserved_ram_mb is above ram_mb")
    hosts["cpu_cores"] = hosts["cpu_cores"].fillna(hosts["vcpus"])
    return hosts


def _check_requests(table: Table, zones: set[str], duration_s: float | None) -> None:
    _complete(table, REQUESTS)
    requests = table.frame
    _check_names(table, "vm", "VM")
    table.refuse_any(
        ~requests["zone"].isin({"", *zones}),
        lambda row: f"unknown zone {requests['zone'].iloc[row]!r}; hosts are in {', '.join(sorted(zones))}",
    )
    if duration_s is not None:
        table.refuse_any(
            requests["arrival_s"] >= duration_s,
            lambda _: f"arrival_s is not before the scenario's duration_s of {duration_s:.15g}",
        )


def _drop_samples(table: Table, vms: set[str]) -> None:
    """A request that is commented out takes its samples with it."""
    if vms:
        kept, row_number = np.flatnonzero(~table.frame["vm"].isin(vms)), table.row_number
        table.frame = table.frame.take(kept).reset_index(drop=True)
        table.row_number = lambda position: row_number(int(kept[position]))


def _ordered_samples(table: Table, vms: pd.Series) -> pd.DataFrame:
    _complete(table, DEMAND)
    samples, names = table.frame, table.frame["vm"]
    requested: pd.Index = pd.Index(vms.to_numpy())
    # A Mac may spell an accent as a character of its own, and only in one of the files.
    spellings = {unicodedata.normalize("NFC", name): name for name in requested}
    respelt = [
        name if name in requested else spellings.get(unicodedata.normalize("NFC", name))
        for name in names.cat.categories
    ]
    rows = requested.get_indexer(pd.Index(respelt, dtype=object))[names.cat.codes.to_numpy()]
    samples["vm"] = pd.Categorical.from_codes(rows, requested)
    vm, time = samples["vm"].cat.codes.to_numpy(), samples["time_s"].to_numpy()
    table.refuse_any(vm < 0, lambda row: f"unknown VM {names.iloc[row]!r}, which no request names")
    if ((vm[1:] > vm[:-1]) | ((vm[1:] == vm[:-1]) & (time[1:] > time[:-1]))).all():
        return samples
    order = np.lexsort((time, vm))
    repeated = np.zeros(len(order), dtype=bool)
    repeated[order[1:]] = (np.diff(vm[order]) == 0) & (np.diff(time[order]) == 0)
    table.refuse_any(repeated, lambda row: f"duplicate sample of {names.iloc[row]!r} at {time[row]:.15g} s")
    return samples.take(order).reset_index(drop=True)


def _natural_end(requests: pd.DataFrame, samples: pd.DataFrame, interval_s: float) -> float:
    """The last departure or, for VMs that stay, one interval after the last thing that they do."""
    last_sample = samples.groupby("vm", observed=False)["time_s"].max().to_numpy()
    departure = requests["arrival_s"] + requests["lifetime_s"]
    staying_until = np.fmax(last_sample, requests["arrival_s"]) + interval_s
    return float(np.where(np.isinf(departure), staying_until, departure).max())
