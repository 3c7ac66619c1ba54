"""Runs a campaign's trials one after another, and keeps the results folder up to date."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from weighbridge import __version__, profiles
from weighbridge.campaign import outages, plan, results, timing
from weighbridge.campaign.bench import Bench
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.learning import LearningRunner
from weighbridge.campaign.measuring import MeasuringTrial
from weighbridge.campaign.preparation import checked, equipped
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Cloud, Schedulers
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.workloads.unixbench_source import Archive


def run(
    campaign: Campaign,
    cloud: Cloud,
    schedulers: Schedulers,
    out: Path,
    progress: Callable[[str], None],
    report: Callable[[results.Results], Path],
    *,
    resume: bool = False,
    retry: bool = False,
    unixbench: Archive | None = None,
    just_proven: bool = False,
) -> results.Results:
    """A trial that fails does not stop the others: look at the result's `failed`.

    `report` is called after each repetition, so that a kill leaves a report. It returns the page's path.
    `retry` runs again, in a resumed run, the trials that failed or lacked telemetry.
    `just_proven` says that the last VM on every compute started well.
    """
    earlier = results.to_carry_on(out, campaign, resume)
    cloud, just_proven = checked(campaign, cloud, progress), just_proven or cloud.probe_first
    record = _describe(campaign, cloud, unixbench)
    if earlier:
        _check_same_setting(earlier, record)
        record = earlier.run
    done = earlier.kept(retry) if earlier else set()
    progress(timing.describe(campaign, cloud, done, bool(unixbench)))
    with outages.resumable(out / "run.json"), equipped(campaign, cloud, progress, record.flavors) as fleet:
        session = _Session(record, cloud, Bench(fleet, schedulers, just_proven), out, progress, unixbench)
        if earlier:
            results.set_aside(out, keep=done | ({0} if record.flavors else set()))  # trial 0 learned them
        else:
            results.create(out, record)
        if not record.flavors:
            session.settle_flavors()
        session.run_trials(list(plan.due(campaign, done)), report)
    report(found := results.read(out))
    return found


@dataclass
class _Session:
    record: results.Run
    cloud: Cloud
    bench: Bench
    out: Path
    progress: Callable[[str], None]
    unixbench: Archive | None

    def run_trials(self, due: list[plan.PlannedTrial], report: Callable[[results.Results], Path]) -> None:
        with closing(self.bench):
            for repetition in timing.paced(due, self.progress):
                for planned in repetition:
                    self._run_trial(planned)
                if repetition[-1] is not due[-1]:
                    self.progress(f"The report so far is {report(results.read(self.out))}")

    def _run_trial(self, planned: plan.PlannedTrial) -> None:
        campaign = self.record.campaign
        title = f"Trial {planned.number} of {campaign.repetitions * len(campaign.arms)}"
        for attempt in range(outages.ATTEMPTS):
            if attempt:
                results.set_trial_aside(self.out, planned.number)
            trial = MeasuringTrial(*self._setting(self._as_before(planned), title), self.unixbench).run()
            if trial.status == "interrupted":
                self.progress(f"{title} does not count: {trial.error}")
            elif trial.status == "complete" and trial.was_placed_blind(planned.arm):
                self.progress(f"{title} does not count: {outages.BLIND}")
            else:
                return
        if trial.status == "interrupted":
            raise outages.OutageError(
                f"{title} met an outage {outages.ATTEMPTS} times, last this: {trial.error}"
            )

    def _as_before(self, planned: plan.PlannedTrial) -> plan.PlannedTrial:
        """A background that is started again goes where the repetition's other trials had it."""
        if self.bench.background or self.record.campaign.background == "own":
            return planned
        found = results.read(self.out)
        peers = [
            each for each in found.trials if each.repetition == planned.repetition and found.counts(each)
        ]
        return planned.with_neighbours_on({vm.name: vm.host for each in peers for vm in each.placements})

    def _setting(
        self, planned: plan.PlannedTrial, title: str
    ) -> tuple[Campaign, plan.PlannedTrial, Bench, Telemetry, Path, Callable[[str], None]]:
        """What a TrialRunner is made from, once the cloud is whole."""
        outages.wait_out(self.bench.fleet, self.out, self.progress)

        def say(text: str) -> None:
            self.progress(f"{title}, {planned.arm.name}: {text}")

        telemetry = Telemetry(self.cloud, planned.arm.options)
        return self.record.campaign, planned, self.bench, telemetry, self.out, say

    def settle_flavors(self) -> None:
        """Learn hints if the campaign asks for that, and record what every trial will be launched with."""
        campaign = self.record.campaign
        if campaign.learn_hints:
            self._learn_hints()
        self.record.flavors = self.bench.fleet.flavors.extra_specs(
            {each.flavor for each in campaign.requests}
        )
        results.write_run(self.out, self.record)

    def _learn_hints(self) -> None:
        campaign = self.record.campaign
        runner = LearningRunner(*self._setting(plan.learning_trial(campaign), "Learning"))
        learned = runner.learn(self.cloud)
        if runner.trial.status != "complete":
            raise WeighbridgeError(f"no hints were learned: {runner.trial.error}")
        own = self.bench.fleet.flavors.own
        wanted = {own + each.flavor for each in campaign.requests if each.flavor in campaign.vm_types}
        if missing := sorted(wanted - {profile.flavor for profile in learned}):
            raise WeighbridgeError(f"Prometheus has too little of {', '.join(missing)} to learn hints from")
        profiles.apply(self.cloud.connect(), learned)


def _check_same_setting(earlier: results.Results, now: results.Run) -> None:
    # What a release did not record cannot differ.
    unrecorded = {
        key: None for key in ("zone", "cell") if not any(getattr(h, key) for h in earlier.run.hosts.values())
    }
    now = now.model_copy(
        update={"hosts": {name: h.model_copy(update=unrecorded) for name, h in now.hosts.items()}}
    )
    for field in ("cloud", "measured_on", "hosts", "versions", "unixbench"):
        if (was := getattr(earlier.run, field)) != getattr(now, field):
            raise InputError(f"{earlier.folder} cannot be resumed, since its `{field}` was otherwise: {was}")


def _describe(campaign: Campaign, cloud: Cloud, unixbench: Archive | None) -> results.Run:
    libraries = {name: metadata.version(name) for name in ("openstacksdk", "locust")}
    return results.Run(
        started_at=time.time(),
        campaign=campaign,
        cloud=cloud.name,
        region=cloud.region,
        measured_on=cloud.measured_on,
        hosts={name: results.Host(**dict(compute)) for name, compute in cloud.computes.items()},
        versions={"weighbridge": __version__, **libraries, **cloud.versions},
        unixbench=unixbench.program if unixbench else None,
    )
