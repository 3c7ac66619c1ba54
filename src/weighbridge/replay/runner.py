"""Replays several scenarios under several policies, into a results folder or into memory."""

import functools
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from weighbridge.campaign.results import require_unused
from weighbridge.errors import InputError, file_errors
from weighbridge.policy_files import AS_RUN, name_of
from weighbridge.replay import results, workers
from weighbridge.replay.arms import Arm, settings_of
from weighbridge.replay.demand import Demand, Move
from weighbridge.replay.figures import agreement, measure
from weighbridge.replay.results import Moved, Outcome, Result, Run
from weighbridge.replay.workers import Progress, Task, Workers
from weighbridge.scenario import Scenario, filters, load, shipped

# Up to this size, the report shows where each VM went.
_FEW_VMS, _FEW_HOSTS = 100, 24
_FEW_MOVES = 20


@dataclass(frozen=True)
class Case:
    """One repetition of one scenario."""

    name: str
    origin: str
    source: str | Scenario
    repetition: int  # from 0


@dataclass(frozen=True)
class Plan:
    run: Run
    cases: list[Case]
    arms: Sequence[Arm]


@dataclass(frozen=True)
class Finished:
    result: Result
    vms: list[str]
    hosts: dict[str, list[str | None]]  # by policy, in the order of `vms`
    moves: dict[str, list[Moved]]


def plan(
    sources: Sequence[str | Scenario],
    arms: Sequence[Arm],
    *,
    seed: int = 0,
    repetitions: int = 1,
    hints: bool = True,
    threshold: float = 1.0,
    build_s: float = 30.0,
) -> Plan:
    """Check all that can be checked without reading a scenario."""
    cases = [
        Case(f"{name}.{number + 1}" if number else name, name, source, number)
        for source, name in zip(sources, map(name_of_scenario, sources), strict=True)
        for number in range(repetitions)
    ]
    taken = {name: f"the results' own {name}" for name in (results.MANIFEST, "summary.json", "report.html")}
    for case in cases:
        given = case.source if isinstance(case.source, str) else case.origin
        if rival := taken.get(case.name.casefold()):
            raise InputError(
                f"{given} and {rival} would both be written to {case.name}; each needs its own name"
            )
        taken[case.name.casefold()] = given
    run = Run(
        scenarios=[case.name for case in cases],
        policies={name_of(arm): settings_of(arm) for arm in arms},
        seed=seed,
        repetitions=repetitions,
        hints=hints,
        threshold=threshold,
        build_s=build_s,
        versions=workers.versions(),
    )
    return Plan(run, cases, arms)


def name_of_scenario(source: str | Scenario) -> str:
    if isinstance(source, Scenario):
        return source.name
    path = Path(source)
    if not path.exists() and source not in shipped():
        load(source)  # raises the error that lists the shipped ones
    return path.resolve().name if path.is_dir() else path.stem


def execute(planned: Plan, folder: Path, hands: Workers, progress: Progress) -> list[InputError]:
    """Write each scenario as it ends. A bad one does not stop the others: its error is returned."""
    require_unused(folder)
    files = [
        Path(case.name, file)
        for case in planned.cases
        for file in ("placements.csv", "moves.csv", "result.json")
    ]
    if any((folder / file).exists() for file in [Path(results.MANIFEST), *files]):
        raise InputError(f"{folder} holds earlier results; choose another folder")
    with file_errors(f"{folder}: cannot hold results"):
        folder.mkdir(parents=True, exist_ok=True)

    errors = {}
    for done in each(planned, hands, progress):
        if isinstance(done, InputError):
            errors[str(done)] = done
        else:
            results.write(
                folder,
                planned.run,
                done.result,
                results.placements_csv(done.vms, done.hosts),
                results.moves_csv(done.moves),
            )
    return list(errors.values())


def each(planned: Plan, hands: Workers, progress: Progress) -> Iterator[Finished | InputError]:
    """Each case as it ends. Where cases are few, the workers share out their policies too."""
    arms = planned.arms
    shares = [arms] if len(planned.cases) >= 4 * hands.count or hands.count == 1 else [[arm] for arm in arms]
    tasks = [
        Task(
            case.source,
            case.repetition,
            functools.partial(_compare, planned.run, replace(case, source=""), some),
        )
        for case in planned.cases
        for some in shares
    ]
    parts: dict[int, dict[int, Finished | InputError]] = defaultdict(dict)
    for number, part in hands.each(tasks, progress):
        case, share = divmod(number, len(shares))
        parts[case][share] = part
        if len(parts[case]) == len(shares):
            yield _joined([part for _, part in sorted(parts.pop(case).items())])


def _joined(parts: Sequence[Finished | InputError]) -> Finished | InputError:
    whole = parts[0]
    for part in parts[1:]:
        if isinstance(whole, InputError) or isinstance(part, InputError):
            return whole if isinstance(whole, InputError) else part
        whole.result.outcomes.update(part.result.outcomes)
        whole.hosts.update(part.hosts)
        whole.moves.update(part.moves)
    return whole


def _compare(run: Run, case: Case, arms: Sequence[Arm], scenario: Scenario, progress: Progress) -> Finished:
    from weighbridge.replay.engine import decisions_of

    vms, demand = scenario.requests["vm"].tolist(), Demand(scenario)
    is_small = len(vms) <= _FEW_VMS and len(scenario.hosts) <= _FEW_HOSTS
    names, outcomes, hosts, moved = scenario.hosts["host"].tolist(), {}, {}, {}
    how: dict[str, Any] = {"seed": run.seed + case.repetition, "hints": run.hints, "build_s": run.build_s}
    for number, arm in enumerate(arms):
        decisions, moves = [], list[Move]()
        for decision in decisions_of(scenario, arm, demand, on_move=moves.append, **how):
            decisions.append(replace(decision, best=(), weights={}))  # which may be long
            progress((number + len(decisions) / len(vms)) / len(arms))
        placed = hosts[name_of(arm)] = [decision.host for decision in decisions]
        figures, heat_map = measure(scenario, decisions, run.threshold, demand=demand, moves=moves)
        named = moved[name_of(arm)] = [
            Moved(vms[move.vm], move.start_s, move.end_s, names[move.source], names[move.target])
            for move in moves
        ]
        warned = [decision for decision in decisions if decision.warnings]
        outcomes[name_of(arm)] = Outcome(
            figures=figures,
            heat_map=heat_map,
            warnings=[
                *(
                    f"{len(warned)} of {len(vms)} decisions drew a warning, first {one.vm}: {one.warnings[0]}"
                    for one in warned[:1]
                ),
                *([] if isinstance(arm, str) else filters.remarks(arm, scenario.about.filters)),
            ],
            placements=dict(zip(vms, placed, strict=True)) if is_small else None,
            agreement=agreement(scenario, decisions, demand) if arm == AS_RUN else {},
            first_moves=named[:_FEW_MOVES],
        )
    result = Result(
        name=case.name,
        origin=case.origin,
        **scenario.about.model_dump(include={"title", "credit", "sampling_interval_s"}),
        notes=[*scenario.about.notes, *_filter_notes(scenario)],
        warnings=list(scenario.warnings),
        shape=shape_of(scenario),
        hosts=len(scenario.hosts),
        cpu_cores=scenario.hosts["cpu_cores"].sum(),
        vms=len(vms),
        duration_s=scenario.duration_s,
        profiles=dict(zip(vms, scenario.requests["profile"], strict=True)) if is_small else None,
        outcomes=outcomes,
    )
    return Finished(result, vms, hosts, moved)


def _filter_notes(scenario: Scenario) -> list[str]:
    if scenario.about.filters is None:
        return []
    names = ", ".join(filters.runnable(scenario.about.filters)) or "none"
    return [f"Every policy ran with the scenario's own filters, not those of {results.MANIFEST}: {names}."]


def shape_of(scenario: Scenario) -> str:
    hosts = scenario.hosts
    numbers = hosts.select_dtypes("number").to_numpy(float).tolist()
    rows = sorted(map(repr, zip(numbers, hosts["zone"], map(sorted, hosts["aggregates"]), strict=True)))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:12]
