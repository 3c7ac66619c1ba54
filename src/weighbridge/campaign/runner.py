"""Runs a campaign's trials one after another, and keeps the results folder up to date."""

import itertools
import shlex
import shutil
import time
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

from weighbridge import __version__
from weighbridge.campaign import results
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.campaign.trial import TrialRunner
from weighbridge.cloud import Cloud, Schedulers
from weighbridge.errors import InputError
from weighbridge.report.build import build


def run(
    campaign: Campaign, cloud: Cloud, schedulers: Schedulers, out: Path, progress: Callable[[str], None]
) -> results.Results:
    """A trial that fails does not stop the others: look at the result's `failed`."""
    results.require_unused(out)
    _check_programs(campaign)
    fleet, telemetry = Fleet(cloud), Telemetry(cloud)
    fleet.check({request.flavor for request in campaign.requests})
    results.create(out, _describe(campaign, cloud))

    plan = list(itertools.product(range(1, campaign.repetitions + 1), campaign.policies))
    for number, (repetition, policy) in enumerate(plan, 1):
        trial = results.Trial(number=number, repetition=repetition, policy=policy, started_at=time.time())
        say = _prefixed(f"Trial {number} of {len(plan)}, {policy}", progress)
        try:
            TrialRunner(campaign, trial, fleet, telemetry, schedulers, out, say).run()
        finally:
            build(results.read(out))
    return results.read(out)


def _prefixed(prefix: str, progress: Callable[[str], None]) -> Callable[[str], None]:
    return lambda message: progress(f"{prefix}: {message}")


def _check_programs(campaign: Campaign) -> None:
    for name, workload in campaign.workloads.items():
        for command in filter(None, (workload.prepare, workload.outside)):
            program = shlex.split(command)[0]
            if "$" not in program and not shutil.which(program):
                raise InputError(f"workload {name} needs {program}, which is not installed on this machine")


def _describe(campaign: Campaign, cloud: Cloud) -> results.Run:
    libraries = {name: metadata.version(name) for name in ("openstacksdk", "locust")}
    return results.Run(
        started_at=time.time(),
        campaign=campaign,
        cloud=cloud.name,
        measured_on=cloud.measured_on,
        hosts={name: results.Host(**dict(compute)) for name, compute in cloud.computes.items()},
        versions={"weighbridge": __version__, **libraries, **cloud.versions},
    )
