"""What is noted of a trial while it runs: progress, warnings, host load and where the time went."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from weighbridge.campaign import results
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Schedulers
from weighbridge.errors import WeighbridgeError, cause


@dataclass
class Notebook:
    trial: results.Trial
    telemetry: Telemetry
    say: Callable[[str], None]

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        began, phases = time.monotonic(), self.trial.phases_s
        try:
            yield
        finally:
            phases[name] = round(phases.get(name, 0) + time.monotonic() - began, 1)

    def warn(self, warning: str) -> None:
        self.trial.warnings.append(warning)
        self.say(f"warning: {warning}")

    def load(self) -> results.Load:
        reading = self.telemetry.current()
        if reading.gaps:
            self._lacks_telemetry(reading.gaps)
        return reading.load

    def ask_what_the_scheduler_saw(self, schedulers: Schedulers) -> None:
        """It may not reach a Prometheus that answers the kit. Asking is slow, so one VM stands for all."""
        if not (placed := [each for each in self.trial.placements if each.id and each.host]):
            return
        last = placed[-1]
        try:
            records = schedulers.explanations({"instance": last.id, "host": last.host, "computes": []})
        except Exception as error:  # the kit's own readings remain
            self.say(f"the scheduler's record cannot be read: {cause(error)}")
            return
        for record in sorted(records, key=lambda record: record["time"])[-1:]:
            last.load_weighed = {
                each["host"]: each["load"] for each in record["candidates"] if "load" in each
            }
        if results.has_gaps(last.load_weighed):
            self._lacks_telemetry(f"the scheduler lacked hosts' load when it placed {last.name}")

    def record_host_load(self, out: Path) -> None:
        trial = self.trial
        try:
            samples = self.telemetry.history(trial.started_at, trial.ended_at or time.time())
        except WeighbridgeError as error:
            self._lacks_telemetry(str(error))
            return
        results.write_host_load(out, trial, samples)
        began = min((placement.requested_at for placement in trial.own_placements), default=float("inf"))
        if hosts := {sample.host for sample in samples if sample.load is None and sample.time >= began}:
            self._lacks_telemetry(f"the recorded load of {', '.join(sorted(hosts))} has gaps")

    def _lacks_telemetry(self, why: str) -> None:
        if not self.trial.telemetry_missing:
            self.trial.telemetry_missing = True
            self.warn(why)
