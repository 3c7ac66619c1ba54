"""How long a campaign will take."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from weighbridge.campaign import plan
from weighbridge.campaign.definition import UNIXBENCH, Campaign
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Cloud

_UNIXBENCH_S = 450


@dataclass(frozen=True)
class _Pace:
    switch_s: float  # of the policy
    vm_s: float  # to launch and delete one
    set_up_s: float  # of VMs that arrived together, side by side


# Measured on the lab, on two cores. The pace of other clouds, and of KVM guests, is a guess.
_PACES = {"container": _Pace(11, 2.8, 7), "emulated": _Pace(20, 15, 60)}
_OTHER_PACE = _Pace(25, 8, 15)


def describe(campaign: Campaign, cloud: Cloud, done: set[int], with_unixbench: bool) -> str:
    """The trials that are not done, and how long they will take."""
    left = list(plan.due(campaign, done))
    lines = [
        f"  repetition {repetition}: " + ", ".join(t.arm.name for t in left if t.repetition == repetition)
        for repetition in dict.fromkeys(trial.repetition for trial in left)
    ]
    seconds = sum(_expected_s(campaign, cloud, trial) for trial in left)
    if with_unixbench and UNIXBENCH in campaign.workloads:
        seconds += _UNIXBENCH_S * len(left)
    if campaign.learn_hints and not done:
        lines.insert(0, "  first, one more to learn hints from")
        seconds += _expected_s(campaign, cloud, plan.learning_trial(campaign)) + 2 * plan.watched_s(campaign)
    title = (
        f"Campaign {campaign.name}: {len(left)} trials of {len(campaign.vms)} VMs, "
        f"about {math.ceil(seconds / 60)} min"
    )
    return "\n".join([title, *lines])


def paced(
    due: Sequence[plan.PlannedTrial], say: Callable[[str], None]
) -> Iterator[Sequence[plan.PlannedTrial]]:
    """Each repetition's trials. Between two repetitions it says how long the rest will take."""
    began, ran = time.monotonic(), 0
    for _, grouped in groupby(due, attrgetter("repetition")):
        if ran:
            left = len(due) - ran
            minutes = math.ceil((time.monotonic() - began) / ran * left / 60)
            say(f"Trials left: {left}, or about {minutes} min at the pace so far")
        yield (trials := list(grouped))
        ran += len(trials)


def _expected_s(campaign: Campaign, cloud: Cloud, trial: plan.PlannedTrial) -> float:
    pace, telemetry = _PACES.get(cloud.measured_on, _OTHER_PACE), Telemetry(cloud, trial.arm.options)

    def arrival_s(vms: list[plan.Vm]) -> float:
        return sum(max(pace.vm_s, vm.gap_s or 0) for vm in vms) + pace.set_up_s * bool(vms)

    switches = any(
        (arm.policy, arm.options) != (trial.arm.policy, trial.arm.options) for arm in campaign.policies
    )
    history_s = telemetry.history_s * trial.arm.parsed.looks_back
    seconds = (
        max(pace.switch_s * switches, telemetry.lag_s + history_s)
        + arrival_s(trial.measured)
        + campaign.duration_s
    )
    if trial.neighbours and not trial.leaves_background:  # once for each background
        seconds += arrival_s(trial.neighbours) + max(campaign.warmup_s, telemetry.lag_s)
    return seconds
