"""The trial of a placement campaign: the measured VMs arrive among neighbours, and all are measured."""

import time
from contextlib import ExitStack
from dataclasses import dataclass

from weighbridge.campaign import settling
from weighbridge.campaign.arrivals import side_by_side
from weighbridge.campaign.definition import UNIXBENCH
from weighbridge.campaign.machine import Watch
from weighbridge.campaign.neighbours import AmongNeighbours
from weighbridge.errors import about
from weighbridge.workloads import unixbench_run
from weighbridge.workloads.job import Job
from weighbridge.workloads.unixbench_source import Archive

# These make up a neighbour's time limit.
_ARRIVAL_ALLOWANCE_S = 600  # for each measured VM
_UNIXBENCH_ALLOWANCE_S = 4 * 3600


@dataclass
class MeasuringTrial(AmongNeighbours):
    unixbench: Archive | None

    @property
    def _limit_s(self) -> int:
        arrivals_s = sum(_ARRIVAL_ALLOWANCE_S + (vm.gap_s or 0) for vm in self.planned.measured)
        return round(arrivals_s) + self.campaign.duration_s + _UNIXBENCH_ALLOWANCE_S * bool(self.unixbench)

    def _experiment(self, jobs: ExitStack) -> None:
        neighbours = self._neighbours(jobs)
        measured = self._arrivals.arrive(
            self.planned.measured, self.campaign.duration_s, jobs, self._check_what_the_scheduler_saw
        )
        with self.bench.schedulers.quiet():
            with self.notes.phase("measurement"):
                self._measure(measured, neighbours)
            if self.unixbench:
                with self.notes.phase("UnixBench"):
                    self._run_unixbench(self.unixbench, measured)

        with self.notes.phase("checks"):
            settling.check_neighbours(self.notes, neighbours, "at the end of the measurement")
            # A dead guest leaves its connection open, so its load seems alive.
            loaded = {name: job for name, job in (neighbours | measured).items() if not job.workload.idle}
            side_by_side(loaded, lambda job: job.guest.run("true"))

    def _measure(self, measured: dict[str, Job], neighbours: dict[str, Job]) -> None:
        trial = self.trial
        self.say(f"measuring {', '.join(measured)} for {self.campaign.duration_s} s")
        watch, trial.measured_from = Watch(), time.time()
        for job in measured.values():
            job.start()
        for job in neighbours.values():
            job.mark()
        for name, job in measured.items():
            with about(name):
                trial.measurements[name] = job.measurement()
        trial.neighbours = {name: done for name, job in neighbours.items() if (done := job.done_since_mark())}
        trial.measured_until = time.time()
        if not self.fleet.generator(0):  # otherwise this machine made no load
            trial.machine = watch.finish()

    def _run_unixbench(self, archive: Archive, measured: dict[str, Job]) -> None:
        numbers = {each.name: number for number, each in enumerate(self.trial.placements, 1)}
        self.trial.unixbench = unixbench_run.run(
            archive,
            self.campaign.workloads[UNIXBENCH],
            {name: job.guest for name, job in measured.items()},
            lambda name: self._arrivals.raw / f"{numbers[name]}-{UNIXBENCH}",
            self.say,
        )
