"""Which trials a campaign runs, in which order, with which arrivals. Depends on the campaign alone."""

import math
import random
from dataclasses import dataclass

from weighbridge.campaign.definition import UNIXBENCH, Arm, Campaign, Request

# On the lab, whose guests boot slowly under emulation.
_SWITCH_S, _VM_S, _HISTORY_S, _UNIXBENCH_S = 35, 30, 30, 600
_LEAST_WATCHED_S = 24


@dataclass(frozen=True)
class Vm:
    name: str
    request: Request
    gap_s: float | None  # after the request before; None is when that VM has started


@dataclass(frozen=True)
class PlannedTrial:
    number: int
    repetition: int
    arm: Arm
    neighbours: list[Vm]
    measured: list[Vm]


def trials(campaign: Campaign) -> list[PlannedTrial]:
    """A repetition's arms meet the same arrivals, and run in a random order."""
    planned: list[PlannedTrial] = []
    for repetition in range(1, campaign.repetitions + 1):
        arms = random.Random(f"{campaign.seed} {repetition} arms").sample(
            campaign.policies, len(campaign.policies)
        )
        for arm in arms:
            planned.append(_trial(campaign, len(planned) + 1, repetition, arm))
    return planned


def learning_trial(campaign: Campaign) -> PlannedTrial:
    """Under the baseline, with arrivals of its own. It is compared with nothing."""
    return _trial(campaign, 0, 0, campaign.policies[0])


def watched_s(campaign: Campaign) -> int:
    """For how long the learning trial records each type's load."""
    return max(campaign.duration_s, _LEAST_WATCHED_S)


def _trial(campaign: Campaign, number: int, repetition: int, arm: Arm) -> PlannedTrial:
    draw, arrival = random.Random(f"{campaign.seed} {repetition} arrivals"), campaign.arrival

    def gap_s() -> float | None:
        if arrival.mean_gap_s:
            return draw.expovariate(1 / arrival.mean_gap_s)
        return 0 if arrival.pattern == "burst" else None

    def arrivals(requests: list[Request]) -> list[Vm]:
        vms = [Vm(name, request, gap_s()) for request in requests for name in request.vms]
        return draw.sample(vms, len(vms)) if arrival.order == "shuffled" else vms

    return PlannedTrial(number, repetition, arm, arrivals(campaign.neighbours), arrivals(campaign.measured))


def describe(campaign: Campaign, done: set[int], with_unixbench: bool) -> str:
    """The trials that are not done, and how long they will take."""
    left = [trial for trial in trials(campaign) if trial.number not in done]
    lines = [
        f"  repetition {repetition}: " + ", ".join(t.arm.name for t in left if t.repetition == repetition)
        for repetition in dict.fromkeys(trial.repetition for trial in left)
    ]
    seconds = sum(_expected_s(campaign, trial, with_unixbench) for trial in left)
    if campaign.learn_hints and not done:
        lines.insert(0, "  first, one more to learn hints from")
        seconds += _expected_s(campaign, learning_trial(campaign), with_unixbench=False)
    title = (
        f"Campaign {campaign.name}: {len(left)} trials of {len(campaign.vms)} VMs, "
        f"about {seconds / 60:.0f} minutes once the lab is up"
    )
    return "\n".join([title, *lines])


def time_left(ran: int, left: int, elapsed_s: float) -> str:
    """From this run's own pace, which on a busy machine can be half of what `describe` expects."""
    return f"Trials left: {left}, or about {math.ceil(elapsed_s / ran * left / 60)} min at the pace so far"


def _expected_s(campaign: Campaign, trial: PlannedTrial, with_unixbench: bool) -> float:
    from nova_loadaware import policies

    seconds = _SWITCH_S + campaign.warmup_s + campaign.duration_s
    arrivals_s = sum(_VM_S + (vm.gap_s or 0) for vm in (*trial.neighbours, *trial.measured))
    if policies.parse(trial.arm.policy).looks_back:
        seconds += int(trial.arm.options.get("history_window") or _HISTORY_S)
    if with_unixbench and UNIXBENCH in campaign.workloads:
        seconds += _UNIXBENCH_S
    return seconds + arrivals_s
