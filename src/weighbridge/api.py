"""Replay from Python, with pandas tables for results. docs/scripting.md has an example."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from weighbridge.advice import candidates, study
from weighbridge.advice.record import Advice
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.replay import arms, runner, workers
from weighbridge.replay.results import Moved, Results
from weighbridge.report.replay_summary import COLUMNS, summarise
from weighbridge.scenario import Scenario, each_in, load

__all__ = [
    "Advice",
    "InputError",
    "Replay",
    "Scenario",
    "WeighbridgeError",
    "advise",
    "compare",
    "load",
    "replay",
]

Source = Scenario | str | Path


@dataclass(frozen=True)
class Replay:
    figures: pd.DataFrame  # a row for each scenario, repetition and policy
    placements: pd.DataFrame  # and for each VM. A VM that was refused has no host
    moves: pd.DataFrame  # and for each move of a policy with +rebalance
    _results: Results


def _sources(scenarios: Source | Sequence[Source]) -> list[str | Scenario]:
    listed = [scenarios] if isinstance(scenarios, Source) else scenarios
    if not listed:
        raise InputError("give at least one scenario")
    return [each for one in listed for each in ([one] if isinstance(one, Scenario) else each_in(str(one)))]


def _names(policies: Sequence[str | Path]) -> list[str]:
    if isinstance(policies, str) or not policies:
        raise InputError(f"policies must be a list of names or paths, not {policies!r}")
    return [str(each) for each in policies]


def replay(
    scenarios: Source | Sequence[Source],
    policies: Sequence[str | Path] = ("nova-default", "nova-share", "headroom"),
    *,
    sweeps: Mapping[str, Sequence[str | float]] | None = None,
    repetitions: int = 1,
    seed: int = 0,
    hints: bool = True,
    threshold: float = 1.0,
    jobs: int = 1,
    dask: str | None = None,
) -> Replay:
    """As `weighbridge replay`, but it writes no file. `sweeps` gives values by POLICY.OPTION."""
    swept = {key: [str(value) for value in values] for key, values in (sweeps or {}).items()}
    chosen = arms.resolve(_names(policies), swept)
    if repetitions < 1 or seed < 0 or not threshold > 0:
        raise InputError("repetitions and threshold must be above 0, and seed must not be below")
    planned = runner.plan(
        _sources(scenarios), chosen, seed=seed, repetitions=repetitions, hints=hints, threshold=threshold
    )
    finished = {}
    with workers.started(jobs, dask) as hands:
        for done in runner.each(planned, hands, lambda share: None):
            if isinstance(done, InputError):
                raise done
            finished[done.result.name] = done
    figures, placements, moves = [], [], list[tuple]()
    for case in planned.cases:
        done = finished[case.name]
        for policy, outcome in done.result.outcomes.items():
            key = {"scenario": case.origin, "repetition": case.repetition + 1, "policy": policy}
            figures.append(key | outcome.figures.model_dump(include=set(COLUMNS)))
            placements.append(pd.DataFrame(key | {"vm": done.vms, "host": done.hosts[policy]}))
            moves += ((*key.values(), *move) for move in done.moves[policy])
    results = Results(Path(), planned.run, [finished[case.name].result for case in planned.cases])
    moved = pd.DataFrame(moves, columns=["scenario", "repetition", "policy", *Moved._fields])
    return Replay(pd.DataFrame(figures), pd.concat(placements, ignore_index=True), moved, results)


def compare(replayed: Replay, figure: str = "overloaded_host_time_pct") -> pd.DataFrame:
    """A row for each cluster shape and policy: its mean, and its difference from the baseline's.

    `low` and `high` are the ends of that difference's 95 % interval, as in the report.
    """
    if figure not in COLUMNS:
        raise InputError(f"unknown figure {figure!r}: choose from {', '.join(COLUMNS)}")
    summary, rows = summarise(replayed._results), []
    for group in summary.groups:
        for policy, means in group.means.items():
            found = group.differences.get(policy, {}).get(figure)
            ends = (found.mean, found.low, found.high) if found else (0, None, None)
            rows.append((group.name, policy, summary.baseline, getattr(means, figure), *ends))
    table = pd.DataFrame(rows, columns=["shape", "policy", "baseline", "mean", "difference", "low", "high"])
    return table.astype({"low": float, "high": float})


def advise(
    scenarios: Source | Sequence[Source],
    *,
    baseline: str | Path = "nova-default",
    policies: Sequence[str | Path] = candidates.USUAL,
    threshold: float | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> Advice:
    """As `weighbridge advise`, but it writes no file."""
    stated = _names(policies)
    with workers.started(jobs) as hands:
        return study.advise(
            _sources(scenarios), hands, baseline=str(baseline), stated=stated, threshold=threshold, seed=seed
        )[0]
