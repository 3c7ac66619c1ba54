"""The work that is done where a scenario is loaded."""

import dataclasses
import hashlib
from collections.abc import Sequence
from typing import Literal

import numpy as np

from weighbridge.advice.record import History, Score
from weighbridge.policy_files import AS_RUN
from weighbridge.replay.arms import Arm
from weighbridge.replay.demand import Demand, Move
from weighbridge.replay.figures import agreement, measure
from weighbridge.replay.runner import shape_of
from weighbridge.replay.workers import Progress
from weighbridge.scenario import Scenario

Half = Literal["first", "second"]
# Otherwise a policy would place VMs alike in every repetition, and its luck would pass for a certain gain.
SECOND_CHOICES = 0.1


def survey(scenario: Scenario, progress: Progress) -> History:
    from weighbridge.replay.engine import decisions_of

    requests, demand = scenario.requests, Demand(scenario)
    is_recorded, arrivals = any(requests["host"]), demand.arrival[~demand.is_standing]
    as_run = list(decisions_of(scenario, AS_RUN, demand)) if is_recorded else []
    return History(
        name=scenario.name,
        cloud=shape_of(scenario)
        + hashlib.sha256(repr(sorted(scenario.hosts["host"])).encode()).hexdigest()[:8],
        hosts=len(scenario.hosts),
        duration_s=scenario.duration_s,
        samples=int(scenario.duration_s // scenario.about.sampling_interval_s),
        placed=len(arrivals),
        placed_early=int((arrivals < scenario.duration_s / 2).sum()),
        has_hints=bool(requests.filter(like="expect_").notna().any(axis=None)),
        is_recorded=is_recorded,
        agreement=agreement(scenario, as_run, demand) if as_run else {},
        credit=scenario.about.credit,
        notes=scenario.about.notes,
        warnings=list(scenario.warnings),
    )


def score(
    scenario: Scenario,
    progress: Progress,
    *,
    arm: Arm,
    seeds: Sequence[int],
    half: Half,
    threshold: float,
    without: int,
) -> list[tuple[Score, str]]:
    """For each seed, with the plugin's first warning. `without` is how many hosts are taken away."""
    from weighbridge.replay.engine import decisions_of

    middle = scenario.duration_s / 2
    scenario = _until(scenario, middle) if half == "first" else _smaller(scenario, without)
    demand, found = Demand(scenario), []
    for seed in seeds:
        moves: list[Move] = []
        decisions = list(
            decisions_of(
                scenario, arm, demand, seed=seed, second_choices=SECOND_CHOICES, on_move=moves.append
            )
        )
        since = middle * (half == "second")
        # Memory that is nearly full slows nothing.
        figures, _ = measure(
            scenario, decisions, threshold, demand=demand, since=since, ram_threshold=1, moves=moves
        )
        scored = Score(
            **figures.model_dump(),
            imbalance_pct=sum(each.imbalance_pct for each in figures.resources.values()),
        )
        found.append((scored, next((each.warnings[0] for each in decisions if each.warnings), "")))
        progress(len(found) / len(seeds))
    return found


def _until(scenario: Scenario, end_s: float) -> Scenario:
    requests, demand = scenario.requests[scenario.requests["arrival_s"] < end_s], scenario.demand
    demand = demand[(demand["vm"].cat.codes < len(requests)) & (demand["time_s"] < end_s)]
    return dataclasses.replace(scenario, requests=requests, demand=demand, duration_s=end_s)


def _smaller(scenario: Scenario, fewer: int) -> Scenario:
    """Hosts of every size go in proportion, and the VMs that stood on them are placed anew."""
    hosts, requests = scenario.hosts, scenario.requests
    by_size = hosts.sort_values(["cpu_cores", "ram_mb", "zone"], kind="stable").index
    kept = hosts.drop(by_size[((np.arange(fewer) + 0.5) * len(hosts) / max(fewer, 1)).astype(int)])
    real = requests["host"].where(requests["host"].isin(kept["host"]), "")
    return dataclasses.replace(
        scenario, hosts=kept.reset_index(drop=True), requests=requests.assign(host=real)
    )
