"""One trial: one policy, from an empty cloud to an empty cloud."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from nova_loadaware import policies
from weighbridge.campaign import results
from weighbridge.campaign.definition import Campaign, Request
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Schedulers
from weighbridge.errors import WeighbridgeError
from weighbridge.workloads.job import Job

# Above this share of a resource, a host has not settled; below it, a neighbour's load does not show.
_BUSY = 0.25
_SETTLE_TIMEOUT_S = 60  # on top of the telemetry's lag
_SETTLE_POLL_S = 2
_ARRIVAL_ALLOWANCE_S = 600  # for each measured VM, in a neighbour's time limit


@dataclass
class TrialRunner:
    """Uses no threads: guests boot side by side anyway, and Ctrl-C then always finds the clean-up."""

    campaign: Campaign
    trial: results.Trial
    fleet: Fleet
    telemetry: Telemetry
    schedulers: Schedulers
    out: Path
    say: Callable[[str], None]

    def run(self) -> None:
        # Until it is told otherwise the record says "interrupted", which is what a kill leaves.
        results.write_trial(self.out, self.trial)
        try:
            self._prepare_cloud()
            with ExitStack() as jobs:
                self._experiment(jobs)
            self.trial.status = "complete"
        except Exception as error:
            self.trial.status, self.trial.error = "failed", _cause(error)
            self.say(f"failed: {self.trial.error}")
        finally:
            self.trial.ended_at = time.time()
            try:
                results.write_trial(self.out, self.trial)
            finally:
                self._delete_vms()
            self._record_host_load()
            results.write_trial(self.out, self.trial)

    def _prepare_cloud(self) -> None:
        if leftovers := self.fleet.delete_all():
            self.say(f"deleted {leftovers} leftover VMs")
        self.say("setting the policy")
        self.trial.scheduler_settings = self.schedulers.set_policy(self.trial.policy)
        self.say("waiting for load to settle")
        deadline = time.monotonic() + self.telemetry.lag_s + _SETTLE_TIMEOUT_S
        while busy := _busy(self.telemetry.current().load):
            if time.monotonic() >= deadline:
                self._warn(f"load had not settled when it began: {', '.join(busy)}")
                break
            time.sleep(_SETTLE_POLL_S)
        if policies.parse(self.trial.policy).looks_back:
            self.say(f"waiting {self.telemetry.history_s} s for earlier load to leave the policy's history")
            time.sleep(self.telemetry.history_s)

    def _experiment(self, jobs: ExitStack) -> None:
        campaign = self.campaign
        warmup_s = max(campaign.warmup_s, self.telemetry.lag_s)
        limit_s = round(warmup_s) + len(campaign.measured) * _ARRIVAL_ALLOWANCE_S + campaign.duration_s

        neighbours = self._arrive(campaign.neighbours, limit_s, jobs)
        for job in neighbours.values():
            job.start()
        if neighbours:
            self.say(f"neighbours are running; {warmup_s:.0f} s for their load to reach the scheduler")
            time.sleep(warmup_s)
            self._check_neighbours(neighbours, "after the warm-up")

        measured = self._arrive(campaign.measured, campaign.duration_s, jobs)
        self.say(f"measuring {', '.join(measured)} for {campaign.duration_s} s")
        self.trial.measured_from = time.time()
        for job in measured.values():
            job.start()
        for name, job in measured.items():
            with _about(name):
                self.trial.measurements[name] = job.measurement()
        self.trial.measured_until = time.time()

        self._check_neighbours(neighbours, "at the end of the measurement")
        for name, job in neighbours.items():
            with _about(name):
                job.guest.run("true")  # a dead guest leaves its connection open, so its load seems alive

    def _arrive(self, requests: list[Request], seconds: int, jobs: ExitStack) -> dict[str, Job]:
        """Launch these VMs one by one, then make each ready for its load."""
        raw = results.trial_folder(self.out, self.trial) / "raw"
        raw.mkdir(exist_ok=True)
        arrived = {}
        for request in requests:
            with _about(request.name):
                load = self._load()
                placement = self.fleet.launch(request.name, request.flavor)
                placement.load_before = load
                self.trial.placements.append(placement)
                guest = self.fleet.guest(placement)
            self.say(f"{request.name} is on {placement.host}")
            # Files are not named after the VM, whose name may hold anything.
            output = raw / f"{len(self.trial.placements)}-{request.workload}"
            job = Job(self.campaign.workloads[request.workload], guest, seconds, output, self.campaign.seed)
            arrived[request.name] = jobs.enter_context(job)
        for name, job in arrived.items():
            self.say(f"waiting for {name} to boot")
            with _about(name):
                job.guest.wait_for_ssh()
                self.say(f"setting up {name}")
                job.set_up()
        return arrived

    def _check_neighbours(self, neighbours: dict[str, Job], when: str) -> None:
        load = self._load()
        hosts = {placement.name: placement.host or "" for placement in self.trial.placements}
        for name, job in neighbours.items():
            with _about(name):
                job.check_running()
            if resource := job.workload.stresses:
                share = load.get(hosts[name], {}).get(resource)
                if share is not None and share < _BUSY:
                    self._warn(f"{name} hardly showed {when}: {_describe(hosts[name], resource, share)}")

    def _load(self) -> results.Load:
        reading = self.telemetry.current()
        if reading.gaps:
            self._lacks_telemetry(reading.gaps)
        return reading.load

    def _delete_vms(self) -> None:
        try:
            self.say("deleting the VMs")
        finally:  # a closed terminal must not leave VMs behind
            try:
                self.fleet.delete_all()
            except Exception as error:
                self._warn(f"its VMs may still exist: {_cause(error)}")

    def _record_host_load(self) -> None:
        try:
            samples = self.telemetry.history(self.trial.started_at, self.trial.ended_at or time.time())
        except WeighbridgeError as error:
            self._lacks_telemetry(str(error))
            return
        results.write_host_load(self.out, self.trial, samples)
        began = min((placement.requested_at for placement in self.trial.placements), default=float("inf"))
        if hosts := {sample.host for sample in samples if sample.load is None and sample.time >= began}:
            self._lacks_telemetry(f"the recorded load of {', '.join(sorted(hosts))} has gaps")

    def _lacks_telemetry(self, why: str) -> None:
        if not self.trial.telemetry_missing:
            self.trial.telemetry_missing = True
            self._warn(why)

    def _warn(self, warning: str) -> None:
        self.trial.warnings.append(warning)
        self.say(f"warning: {warning}")


def _busy(load: results.Load) -> list[str]:
    return [
        _describe(host, resource, share)
        for host, shares in load.items()
        for resource, share in shares.items()
        if resource != "ram" and share is not None and share > _BUSY  # an empty host uses RAM too
    ]


def _describe(host: str, resource: str, share: float) -> str:
    return f"{resource} load of {host} was {share:.0%}"


@contextmanager
def _about(vm: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise WeighbridgeError(f"{vm}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, WeighbridgeError) else f"{type(error).__name__}: {error}"
