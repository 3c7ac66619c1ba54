"""What OpenStack Watcher's two balancing strategies gain in replay, under the rebalancer's rules for moves.

root=$PWD; source scripts/environment.sh; locked_environment watcher
$environment/bin/python benchmarks/watcher_moves.py SCENARIO_FOLDER... [--tune] [--keep FILE]

nova-default places the VMs, and Watcher has no budget of moves. Folders whose names differ only in a last
number, such as tight-2 and tight-3, are averaged as one shape.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from watcher_audits import Audit, Watcher

from weighbridge.replay.demand import Demand, Move
from weighbridge.replay.engine import Decision, decisions_of
from weighbridge.replay.figures import measure
from weighbridge.scenario import Scenario, load

CPU, RAM = "instance_cpu_usage", "instance_ram_usage"
FIGURES = ["overloaded_host_time_pct", "refused", "moves_per_100_vm_days", "unserved_cpu_pct"]
COUNTS = ["audits", "failed_audits", "refused_moves"]


def balance(interval_s: int, threshold: float, period_s: int) -> Audit:
    return Audit("workload_balance", interval_s, {"threshold": threshold, "period": period_s})


def stabilization(interval_s: int, threshold: float, period_s: int, **others: Any) -> Audit:
    periods = {"instance": period_s, "compute_node": period_s}
    stated = {"thresholds": dict.fromkeys(others.get("metrics", [CPU]), threshold), "periods": periods}
    return Audit("workload_stabilization", interval_s, stated | others)


# A continuous audit has no default interval.
DEFAULTS = [Audit("workload_stabilization", 3600, {}), Audit("workload_balance", 3600, {})]
# Each strategy's least overload in tuning, and the best of the settings that move few VMs.
CHOSEN = [stabilization(300, 0.2, 300), balance(300, 80, 300), stabilization(1800, 0.2, 300, retry_count=4)]
ALSO_TRIED = [
    *(stabilization(600, threshold, 300) for threshold in (0.1, 0.15, 0.2)),
    stabilization(1800, 0.1, 1800),
    stabilization(600, 0.2, 300, retry_count=4),
    stabilization(300, 0.25, 300, retry_count=8),
    stabilization(1800, 0.2, 300, host_choice="fullsearch"),
    stabilization(600, 0.2, 300, metrics=[CPU, RAM]),
    stabilization(600, 0.2, 300, metrics=[CPU, RAM], retry_count=4),
    *(balance(300, threshold, 300) for threshold in (50, 65, 90)),
    balance(300, 80, 900),
    balance(300, 65, 1800),
]


def label(audit: Audit | None) -> str:
    if audit is None:
        return "nova-default"
    return f"{audit.strategy} every {audit.interval_s} s {json.dumps(audit.parameters)}"


def replay(
    scenario: Scenario, demand: Demand, audit: Audit | None
) -> tuple[list[Decision], list[Move], dict[str, int]]:
    if audit is None:
        return list(decisions_of(scenario, "nova-default", demand)), [], dict.fromkeys(COUNTS, 0)
    moves: list[Move] = []
    watchers: list[Watcher] = []

    def mover(*cloud: Any) -> Watcher:
        watchers.append(Watcher(audit, *cloud))
        return watchers[0]

    policy = "nova-default+rebalance"
    decisions = list(decisions_of(scenario, policy, demand, on_move=moves.append, mover=mover))
    return decisions, moves, {name: getattr(watchers[0], name) for name in COUNTS}


def runs(folder: Path, audits: Sequence[Audit | None], keep: Path | None) -> Iterator[dict[str, Any]]:
    lines = keep.read_text().splitlines() if keep and keep.exists() else []
    kept = {run["arm"]: run for run in map(json.loads, lines) if run["scenario"] == folder.name}
    if missing := [audit for audit in audits if label(audit) not in kept]:
        scenario = load(folder)
        demand = Demand(scenario)
    for audit in missing:
        decisions, moves, counts = replay(scenario, demand, audit)
        figures = measure(scenario, decisions, demand=demand, moves=moves)[0]
        found = {name: getattr(figures, name) for name in FIGURES} | counts
        kept[label(audit)] = run = {"scenario": folder.name, "arm": label(audit), **found}
        if keep:
            with keep.open("a") as file:
                print(json.dumps(run), file=file)
    return (kept[label(audit)] for audit in audits)


def table(rows: Sequence[dict[str, Any]]) -> str:
    """Means over a shape's scenarios. The arms' names are long, so they are numbered."""
    each = pd.DataFrame(rows)
    numbers, arms = pd.factorize(each["arm"])
    each = each.assign(shape=each["scenario"].str.replace(r"-\d+$", "", regex=True), arm=numbers)
    groups = pd.concat([each, each.assign(shape="(all)")]).groupby(["shape", "arm"])
    means = groups[FIGURES + COUNTS].mean().assign(scenarios=groups.size())
    legend = [f"{number}: {arm}" for number, arm in enumerate(arms)]
    return "\n".join([*legend, "", means.to_string(float_format="{:.2f}".format)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="SCENARIO_FOLDER")
    parser.add_argument("--tune", action="store_true", help="run every setting that was tried")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="add each run here, and skip those in it")
    arguments = parser.parse_args()
    audits = [None, *DEFAULTS, *CHOSEN, *(ALSO_TRIED if arguments.tune else ())]
    print(table([run for folder in arguments.folders for run in runs(folder, audits, arguments.keep)]))


if __name__ == "__main__":
    main()
