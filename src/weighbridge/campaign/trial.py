"""What every kind of trial goes through: its policy, its clean-up and its record."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from weighbridge.campaign import outages, results, settling
from weighbridge.campaign.arrivals import Arrivals
from weighbridge.campaign.bench import Bench
from weighbridge.campaign.definition import Arm, Campaign
from weighbridge.campaign.notebook import Notebook
from weighbridge.campaign.plan import PlannedTrial
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.errors import cause


@dataclass
class TrialRunner:
    """A subclass gives `_experiment`."""

    campaign: Campaign
    planned: PlannedTrial
    bench: Bench
    telemetry: Telemetry
    out: Path
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        self.trial = results.Trial(
            number=self.planned.number,
            repetition=self.planned.repetition,
            policy=self.planned.arm.name,
            started_at=time.time(),
            plugin_options=self.telemetry.changed_options,
        )
        self.fleet, self.notes = self.bench.fleet, Notebook(self.trial, self.telemetry, self.say)
        self._needs_load = self.planned.arm.parsed.needs_telemetry
        self._raw = results.trial_folder(self.out, self.trial) / "raw"
        self._arrivals = Arrivals(self.campaign, self.fleet, self.notes, self._raw)

    def run(self) -> results.Trial:
        trial, bench = self.trial, self.bench
        # Until it is told otherwise the record says "interrupted", which is what a kill leaves.
        results.write_trial(self.out, trial)
        self._raw.mkdir()
        was_outage = False
        try:
            self._prepare_cloud()
            with ExitStack() as jobs:
                jobs.callback(bench.note_change)
                self._experiment(jobs)
            trial.status = "complete"
        except Exception as error:
            trial.error = cause(error)
            self.say(f"failed: {trial.error}")
            was_outage = isinstance(error, outages.OutageError)
        finally:
            trial.ended_at = time.time()
            try:
                results.write_trial(self.out, trial)
            finally:
                self._delete_vms()
            # Only now, since Nova takes a minute to miss a compute, and deleting its VMs takes longer.
            if trial.error and not was_outage:
                self._assign_blame()
            self.notes.record_host_load(self.out)
            results.write_trial(self.out, trial)
        return trial

    def _experiment(self, jobs: ExitStack) -> None:
        raise NotImplementedError

    def _check_what_the_scheduler_saw(self) -> None:
        """Once the VMs are placed."""
        if self._needs_load:
            self.notes.ask_what_the_scheduler_saw(self.bench.schedulers)

    def _assign_blame(self) -> None:
        """A failure counts against the policy only if the cloud and the disk were sound."""
        if outage := outages.find(self.fleet, self.out):
            self.trial.error = f"{outage}; {self.trial.error}"
        else:
            self.trial.status = "failed"

    def _prepare_cloud(self) -> None:
        self._empty_cloud(self.planned.arm)

    def _empty_cloud(self, arm: Arm) -> None:
        """Leave it idle, under this policy, which then sees nothing of the trial before."""
        self._set_policy(arm)
        if not self.bench.no_failed_builds:
            self.say("starting a VM on every compute, so that no failed build counts against one")
            flavor, at_once = self.campaign.requests[0].flavor, len(self.campaign.vms)
            for probe in self.fleet.clear_failed_builds(flavor, at_once):
                self.notes.warn(
                    f"BuildFailureWeigher may hold a failed build against {probe.name}: {probe.fault}"
                )
            self.bench.no_failed_builds = True
            self.bench.note_change()
        with self.notes.phase("waiting"):
            settling.wait_until_idle(self.notes, self.bench)
            self._wait_for_history(arm)

    def _set_policy(self, arm: Arm) -> None:
        self.say(
            "setting the policy" if arm is self.planned.arm else f"setting {arm.name}, for the neighbours"
        )
        with self.notes.phase("policy"):
            self.trial.scheduler_settings = self.bench.set_policy(arm)
        with self.notes.phase("deletion"):
            self.bench.clear()  # the last trial's VMs have been going meanwhile
        if arm.parsed.needs_telemetry:
            with self.notes.phase("waiting"):
                settling.wait_for_telemetry(self.notes)

    def _wait_for_history(self, arm: Arm) -> None:
        if arm.parsed.looks_back:
            seconds = self.telemetry.lag_s + self.telemetry.history_s
            why = "for earlier load to leave the policy's history"
            settling.wait_after_change(self.notes, self.bench, seconds, why)

    def _delete_vms(self) -> None:
        trial = self.trial
        try:
            self.say("deleting the VMs")
        finally:  # a closed terminal must not leave VMs behind
            try:
                is_sound = trial.status == "complete" and not trial.was_placed_blind(self.planned.arm)
                if not is_sound or any(each.retries for each in trial.placements):
                    self.bench.distrust()
                elif not self.planned.leaves_background:
                    self.bench.end_background()
                with self.notes.phase("deletion"):
                    self.bench.clear(wait=self.planned.is_last or not is_sound)
            except Exception as error:
                self.notes.warn(f"its VMs may still exist: {cause(error)}")
