"""A campaign's hosts by cell, zone and aggregate: their picture, and each group's load."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from weighbridge.campaign.results import RESOURCES, Host, Results
from weighbridge.report.comparisons import complete
from weighbridge.workloads.definition import Resource


@dataclass(frozen=True)
class Grid:
    """Cells are columns and zones are rows, since neither lies within the other."""

    cells: list[str]
    zones: dict[str, dict[str, list[str]]]  # each zone's hosts, by cell


def grid(hosts: dict[str, Host]) -> Grid:
    cells = sorted({host.cell or "" for host in hosts.values()})
    zones: dict[str, dict[str, list[str]]] = {}
    for name, host in sorted(hosts.items(), key=lambda pair: pair[1].zone or ""):
        zones.setdefault(host.zone or "", {cell: [] for cell in cells})[host.cell or ""].append(name)
    return Grid(cells, zones)


def groups(hosts: dict[str, Host]) -> dict[str, set[str]]:
    """Those that tell some hosts from others."""
    found: dict[str, set[str]] = defaultdict(set)
    for kind in ("cell", "zone", "aggregate"):
        for name, host in hosts.items():
            aggregates = [each for each in host.aggregates if each != host.zone]
            for group in filter(None, aggregates if kind == "aggregate" else [getattr(host, kind)]):
                found[f"{kind} {group}"].add(name)
    return {group: members for group, members in found.items() if len(members) < len(hosts)}


def load_by_group(results: Results) -> dict[str, dict[str, dict[Resource, float | None]]]:
    """For each group and arm, the mean of its hosts' samples in the measured windows."""
    members = groups(results.run.hosts)
    found: dict[str, dict[str, dict[Resource, float | None]]] = {}
    for arm in results.run.campaign.arms if members else ():
        loads: dict[tuple[str, Resource], list[float]] = defaultdict(list)
        for trial in complete(results, arm).values():
            for sample in results.host_load(trial):
                measured = (trial.measured_from or 0) <= sample.time <= (trial.measured_until or -1)
                if measured and sample.load is not None:
                    loads[sample.host, sample.resource].append(sample.load)
        for group, hosts in members.items() if loads else ():
            pooled = {each: [load for host in hosts for load in loads[host, each]] for each in RESOURCES}
            means = {each: statistics.fmean(values) if values else None for each, values in pooled.items()}
            found.setdefault(group, {})[arm] = means
    return found
