"""A trial's VMs, from the request to Nova until each is ready for its load."""

import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path

from weighbridge.campaign import outages, results
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.notebook import Notebook
from weighbridge.campaign.plan import Vm
from weighbridge.errors import about
from weighbridge.workloads.guest import Guest
from weighbridge.workloads.job import Job

_AT_ONCE = 8  # a jump host's sshd drops logins beyond ten at a time


def _nothing() -> None:
    pass


def side_by_side(
    jobs: Mapping[str, Job], work: Callable[[Job], object], meanwhile: Callable[[], None] = _nothing
) -> None:
    """This pool's threads are not waited for, so Ctrl-C or a failure goes straight to the clean-up."""

    def do(name: str) -> None:
        with about(name):
            work(jobs[name])

    with ThreadPool(_AT_ONCE) as pool:
        working = pool.imap_unordered(do, jobs)
        meanwhile()
        list(working)


@dataclass
class Arrivals:
    campaign: Campaign
    fleet: Fleet
    notes: Notebook
    raw: Path

    def arrive(
        self, vms: list[Vm], seconds: int, jobs: ExitStack, meanwhile: Callable[[], None] = _nothing
    ) -> dict[str, Job]:
        """Each job's load will last `seconds`. `meanwhile` runs while they are set up."""
        notes, arrived = self.notes, {}
        with notes.phase("launch"):
            for vm, placement in zip(vms, self._launch(vms), strict=True):
                with about(vm.name):
                    guest = self.fleet.guest(placement)
                    placement.retries = self.fleet.retries(placement)
                if placement.retries:
                    notes.warn(
                        f"{vm.name} first failed to build elsewhere, so BuildFailureWeigher shunned that host"
                    )
                arrived[vm.name] = jobs.enter_context(self._job(vm.name, vm.request.workload, guest, seconds))
        if vms:
            where = (f"{each.name} on {each.host}" for each in notes.trial.placements[-len(vms) :])
            notes.say(f"setting up {', '.join(where)}")
        with notes.phase("set-up"):
            side_by_side(arrived, _set_up, meanwhile)
        return arrived

    def _job(self, vm: str, workload: str, guest: Guest, seconds: int) -> Job:
        # Files are not named after the VM, whose name may hold anything.
        number = [placement.name for placement in self.notes.trial.placements].index(vm) + 1
        output = self.raw / f"{number}-{workload}"
        generator = self.fleet.generator(number)
        return Job(self.campaign.workloads[workload], guest, seconds, output, self.campaign.seed, generator)

    def _launch(self, vms: list[Vm]) -> list[results.Placement]:
        placements: list[results.Placement] = []
        due = time.time()
        for vm in vms:
            if vm.gap_s is None:
                self.fleet.wait(placements)
            else:
                due += vm.gap_s
                self.fleet.wait(placements, until=due)
                time.sleep(max(0, due - time.time()))
            if vm.gap_s != 0 or not placements:  # a burst does not wait for readings
                load = self.notes.load()
            where = {"availability_zone": vm.request.zone, "host": vm.host}
            with about(vm.name):
                asked = self.fleet.ask(vm.name, vm.request.flavor, **{k: v for k, v in where.items() if v})
            asked.load_before = load
            placements.append(asked)
            self.notes.trial.placements.append(asked)
        self.fleet.wait(placements)
        if short := self.fleet.missing_computes():
            raise outages.OutageError(f"its VMs were placed a host short: {short}")
        return placements


def _set_up(job: Job) -> None:
    job.guest.wait_for_ssh()
    job.set_up()
