"""Turn a trace, which has one file for each VM and neither hosts nor arrivals, into a scenario."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from weighbridge.errors import InputError, file_errors
from weighbridge.importers.arrivals import spread_arrivals
from weighbridge.importers.fleets import DISK_GB_PER_VCPU, given_hosts, made_up_hosts
from weighbridge.importers.formats import STEP_S, TraceFormat
from weighbridge.importers.notes import counted
from weighbridge.inputs import archive_files, is_archive, read_unpacked, unpacked_name
from weighbridge.scenario import RESOURCES, About, Scenario, build, units

LONGEST_SPAN_DAYS = 1000


@dataclass(frozen=True)
class _Vm:
    name: str
    size: dict[str, int]
    samples: pd.DataFrame  # the RESOURCES, by number of the step


def import_trace(
    trace: TraceFormat,
    source: Path,
    *,
    period: str | None = None,
    hosts_file: Path | None = None,
    host_count: int | None = None,
    spread: float = 0.5,
    seed: int = 0,
) -> Scenario:
    """Each VM arrives within the first `spread` of its record, and leaves at its end.

    `period` names the folder to read, where the source holds several.
    """
    hosts = given_hosts(hosts_file, host_count)
    tally: Counter[str] = Counter()
    vms = _read_vms(trace, source, period, tally)
    requests, demand = _tables(source, vms)
    requests, demand = spread_arrivals(
        requests, demand, spread * requests["lifetime_s"].to_numpy(), STEP_S, seed
    )

    notes = [
        f"The trace has no arrivals: a VM arrives within the first {spread:.0%} of its record (seed {seed})."
    ]
    if hosts is None:
        hosts, note = made_up_hosts(requests, host_count, requests.sum(numeric_only=True))
        notes.append(note)
    notes += [trace.note] if trace.note else []
    notes += counted(tally)
    about = About(title=trace.title, credit=trace.credit, notes=notes, sampling_interval_s=STEP_S)
    return build(source.name, hosts, requests, demand, about)


def _files(
    source: Path, suffix: str, period: str | None, tally: Counter[str]
) -> Iterator[tuple[PurePath, bytes]]:
    folders: set[str] = set()

    def wanted(path: PurePath) -> bool:
        if any(part.startswith(".") for part in path.parts):
            return False
        folders.update(path.parent.parts)
        if period and period not in path.parent.parts:
            return False
        matches = unpacked_name(path).name.casefold().endswith(suffix)
        tally[f"Files skipped for not ending in {suffix}"] += not matches
        return matches

    if source.is_dir():
        with file_errors(source):
            paths = sorted(filter(Path.is_file, source.rglob("*")))
        yield from ((path, read_unpacked(path)) for path in paths if wanted(path.relative_to(source)))
    elif is_archive(source):
        yield from archive_files(source, wanted)
    else:
        yield source, read_unpacked(source)
    if period and period not in folders:
        raise InputError(f"{source}: has no folder {period!r}; it has {', '.join(sorted(folders)) or 'none'}")


def _read_vms(trace: TraceFormat, source: Path, period: str | None, tally: Counter[str]) -> list[_Vm]:
    paths: dict[str, PurePath] = {}
    vms = []
    for path, content in _files(source, trace.suffix, period, tally):
        name = (unpacked_name(path).stem if trace.suffix else unpacked_name(path).name).strip()
        if name in paths:
            folder = paths[name].parent
            advice = (
                "keep one" if folder == path.parent else f"choose one period, as by --period {folder.name}"
            )
            raise InputError(f"{path}: duplicate VM {name!r}, also in {paths[name]}; {advice}")
        paths[name] = path
        if content.strip() and (vm := _clean(name, trace.read(str(path), content), tally)):
            vms.append(vm)
        else:
            tally["VMs dropped for having no samples, cores or memory"] += 1
    if not vms:
        why = "".join(f" {note}" for note in counted(tally))
        raise InputError(
            f"{source}: no VM with samples, cores and memory in the format of {trace.title}.{why}"
        )
    # A folder and its archive list their files in different orders, and must give the same scenario.
    return sorted(vms, key=lambda vm: (len(vm.name), vm.name))


def _clean(name: str, rows: pd.DataFrame, tally: Counter[str]) -> _Vm | None:
    usable = (rows.to_numpy() >= 0).all(axis=1)
    tally["Rows dropped for an empty or negative value"] += int((~usable).sum())
    rows = rows.loc[np.asarray(usable)]
    # Memory is only clamped, below: the published traces show up to twice a VM's size.
    bounds = {"cpu_cores": units.MOST_SHARE_OF_SIZE * rows["vcpus"], **units.MOST_RATES}
    for measure in filter(bounds.__contains__, RESOURCES):
        impossible = rows[measure] > bounds[measure]
        tally[f"Rows dropped for an impossible {measure} (if they are many, check the unit)"] += (
            impossible.sum()
        )
        rows = rows[~impossible]
    if not (rows["vcpus"].max() > 0 and rows["size_mb"].max() > 0):
        return None
    vcpus, ram_mb = math.ceil(rows["vcpus"].max()), math.ceil(rows["size_mb"].max())
    disk_gb = math.ceil(rows["disk_gb"].max()) if "disk_gb" in rows else DISK_GB_PER_VCPU * vcpus
    tally["VMs whose cores or memory changed, given their largest size"] += any(
        rows[size][rows[size] > 0].nunique() > 1 for size in ("vcpus", "size_mb")
    )
    tally["Rows with 0 cores, read as no CPU demand"] += int((rows["vcpus"] == 0).sum())
    tally["Rows with CPU clamped to the VM's vCPUs"] += int((rows["cpu_cores"] > vcpus).sum())
    tally["Rows with memory clamped to the VM's size"] += int((rows["ram_mb"] > ram_mb).sum())

    values = np.minimum(rows[list(RESOURCES)].to_numpy(), [vcpus, ram_mb, np.inf, np.inf])
    steps = (rows["time_s"].to_numpy() // STEP_S).astype(np.int64)
    samples = pd.DataFrame(values, columns=list(RESOURCES)).groupby(steps).mean().round(3)
    tally[f"Rows averaged with another in the same {STEP_S} s"] += len(rows) - len(samples)
    tally["Gaps of over an hour, through which the last sample holds"] += int(
        (np.diff(samples.index) * STEP_S > 3600).sum()
    )
    return _Vm(name, {"vcpus": vcpus, "ram_mb": ram_mb, "disk_gb": disk_gb}, samples)


def _tables(source: Path, vms: list[_Vm]) -> tuple[pd.DataFrame, pd.DataFrame]:
    first, last = (np.array([vm.samples.index[end] for vm in vms]) for end in (0, -1))
    if (last.max() - first.min()) * STEP_S > LONGEST_SPAN_DAYS * 86400:
        early, late = vms[first.argmin()].name, vms[last.argmax()].name
        raise InputError(
            f"{source}: over {LONGEST_SPAN_DAYS} days lie between the first timestamp of VM {early!r} "
            f"and the last of {late!r}; one of them is wrong"
        )
    requests = pd.DataFrame({"vm": vm.name, **vm.size} for vm in vms).assign(
        arrival_s=(first - first.min()) * STEP_S, lifetime_s=(last + 1 - first) * STEP_S
    )
    demand = pd.concat(vm.samples for vm in vms)
    codes = np.repeat(np.arange(len(vms)), [len(vm.samples) for vm in vms])
    demand["vm"] = pd.Categorical.from_codes(codes, pd.Index(requests["vm"]))
    demand["time_s"] = (demand.index - first.min()) * STEP_S
    return requests, demand
