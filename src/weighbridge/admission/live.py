"""A live campaign: a trial for each policy, algorithm and repetition."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from weighbridge import __version__
from weighbridge.admission import calibration, results
from weighbridge.admission import requests as sources
from weighbridge.admission.broker import Broker
from weighbridge.admission.definition import Admission
from weighbridge.admission.live_trial import LiveTrial
from weighbridge.campaign import outages, plan, preparation, timing
from weighbridge.campaign.bench import Bench
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.results import require_same, require_unused, set_aside, set_trial_aside
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Cloud, Schedulers
from weighbridge.errors import InputError


def to_carry_on(out: Path, admission: Admission, resume: bool) -> results.Results | None:
    if not (resume and (out / results.MANIFEST).is_file()):
        require_unused(out)
        return None
    earlier = results.read(out)
    was, now = (each.model_dump(exclude={"folder"}) for each in (earlier.run.campaign, admission))
    require_same(out, was, now)
    return earlier


def run(
    admission: Admission,
    cloud: Cloud,
    schedulers: Schedulers,
    out: Path,
    progress: Callable[[str], None],
    *,
    resume: bool = False,
    just_proven: bool = False,
) -> results.Results:
    campaign, earlier = admission.as_campaign(), to_carry_on(out, admission, resume)
    cloud, is_clean = preparation.checked(campaign, cloud, progress), just_proven or cloud.probe_first
    record = results.Run(
        started_at=time.time(),
        campaign=admission,
        measured_on=cloud.measured_on,
        arms=campaign.arms,
        versions={"weighbridge": __version__, **cloud.versions},
    )
    found = earlier or results.Results(out, record)
    if (found.run.measured_on, found.run.versions) != (record.measured_on, record.versions):
        raise InputError(f"{out} cannot be resumed, since it ran on other versions: {found.run.versions}")
    done = {trial.number for trial in found.run.trials if not trial.placed_blind}
    with (
        outages.resumable(out / results.MANIFEST),
        preparation.equipped(campaign, cloud, progress, {}) as fleet,
    ):
        found.write()
        set_aside(out, keep=done)
        session = _Session(found, admission, campaign, cloud, Bench(fleet, schedulers, is_clean), progress)
        if admission.live and admission.live.calibrate and not found.run.calibration:
            session.calibrate()
        session.run_trials(list(plan.due(campaign, done)))
    return found


@dataclass
class _Session:
    found: results.Results
    admission: Admission
    campaign: Campaign
    cloud: Cloud
    bench: Bench
    progress: Callable[[str], None]

    def calibrate(self) -> None:
        """Once for a run, resumed or not, so that every trial does the same work."""
        self.progress("Timing the job on idle VMs")
        requests, log = sources.of(self.admission, 1)[0], self.found.folder / "calibration.log"
        fitted = calibration.measure(
            self.admission, requests, self.bench.fleet, list(self.cloud.computes), log
        )
        self.progress(f"A VM starts in {fitted.startup_s:.1f} s; a length of 1 is $LENGTH={fitted.work:.6g}")
        if fitted.stretch > 1:
            self.progress(f"That is slow, so every time in the campaign lasts {fitted.stretch} times as long")
        self.bench.note_change()
        self.found.run.calibration = fitted
        self.found.write()

    def run_trials(self, due: list[plan.PlannedTrial]) -> None:
        with closing(self.bench):
            for planned in chain.from_iterable(timing.paced(due, self.progress)):
                for attempt in range(outages.ATTEMPTS):
                    if attempt:
                        set_trial_aside(self.found.folder, planned.number)
                    if not self._run_trial(planned).placed_blind:
                        break

    def _as_before(self, planned: plan.PlannedTrial) -> plan.PlannedTrial:
        """A background that is started again goes where the repetition's other trials had it."""
        if self.bench.background or self.campaign.background == "own":
            return planned
        peers = [
            each for each in self.found.run.trials if each.repetition == planned.repetition and each.counts
        ]
        return planned.with_neighbours_on(
            {vm: host for each in peers for vm, host in each.neighbours.items()}
        )

    def _run_trial(self, planned: plan.PlannedTrial) -> results.Trial:
        admission, record = self.admission, self.found.run
        assert admission.live
        outages.wait_out(self.bench.fleet, self.found.folder, self.progress)
        broker = Broker(
            admission.algorithms[record.arms.index(planned.arm.name) % len(admission.algorithms)],
            [each.as_advertised() for each in admission.offers],
            admission.omega,
            admission.billing_period_s,
            admission.feedback is not False,
            admission.slack,
        )
        requests, record.notes = sources.of(admission, planned.repetition)
        title = f"Trial {planned.number} of {admission.repetitions * len(record.arms)}, {planned.arm.name}: "
        work, stretch = (fitted.work, fitted.stretch) if (fitted := record.calibration) else (1, 1)
        trial = LiveTrial(
            self.campaign,
            self._as_before(planned),
            self.bench,
            Telemetry(self.cloud, planned.arm.options),
            self.found.folder,
            lambda text: self.progress(title + text),
            broker,
            requests,
            {each.name: each.flavor or each.name for each in admission.offers},
            admission.live.job,
            work,
            stretch,
        ).run()
        if trial.status == "interrupted":
            raise outages.OutageError(f"{title}{trial.error}")
        for name in list(broker.vms):  # of a trial that failed
            lasted_s = ((trial.ended_at or 0) - (trial.measured_from or 0)) / stretch
            broker.release(name, requests[0].submit_s + lasted_s)
        outcome = results.Trial(
            number=planned.number,
            arm=planned.arm.name,
            repetition=planned.repetition,
            error=trial.error,
            placed_blind=not trial.error and trial.was_placed_blind(planned.arm),
            warnings=trial.warnings,
            neighbours={vm.name: vm.host for vm in trial.placements[: len(planned.neighbours)] if vm.host},
            figures=broker.books.figures(),
            books=broker.books,
        )
        if outcome.placed_blind:
            self.progress(f"{title}does not count: {outages.BLIND}")
        self._keep(outcome)
        return outcome

    def _keep(self, trial: results.Trial) -> None:
        trials = {each.number: each for each in self.found.run.trials}
        if trial.number in trials:
            trial.warnings.append(f"it ran again, since {outages.BLIND}; that attempt is in interrupted/")
        self.found.run.trials = [each for _, each in sorted((trials | {trial.number: trial}).items())]
        self.found.write()
