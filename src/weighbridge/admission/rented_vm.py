"""One real VM of a live run: booted through Nova, and given jobs over ssh. No call here waits for it."""

import time
from concurrent.futures import Executor, Future
from pathlib import Path

from weighbridge.admission.guest_job import GuestJob, LostError
from weighbridge.admission.model import Request
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.results import Placement

BOOT_TIMEOUT_S = 300
_ASK_EVERY_S = 0.3


class RentedVm:
    def __init__(self, fleet: Fleet, calls: Executor, placement: Placement, log: Path) -> None:
        """Nova is asked through `calls`, so that no other VM idles while it answers."""
        self.placement, self.is_ready = placement, False
        self._fleet, self._calls, self._log = fleet, calls, log
        self._looking: Future[bool] | None = None
        self._job: GuestJob | None = None
        self._ask_at = 0.0

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def has_booted(self) -> bool:
        if self._looking and self._looking.done():
            self._looking.result()
            self._looking = None
            if self.placement.fault:
                raise LostError(f"Nova did not start it: {self.placement.fault}")
            if self.placement.address:
                self._job = GuestJob(self._fleet.guest(self.placement), self._log, "true", 0, BOOT_TIMEOUT_S)
        try:
            self.is_ready = self.is_busy and self.has_finished()
        except LostError:  # sshd does not listen yet
            self.stop()
        if self.is_ready:
            return True
        if time.time() > self.placement.requested_at + BOOT_TIMEOUT_S:
            raise LostError(f"it did not answer within {BOOT_TIMEOUT_S} s")
        if not (self._job or self._looking) and time.monotonic() >= self._ask_at:
            self._ask_at = time.monotonic() + _ASK_EVERY_S
            self._looking = self._calls.submit(self._fleet.answered, self.placement)
        return False

    def start(self, request: Request, script: str, length: float, limit_s: float) -> None:
        guest = self._fleet.guest(self.placement)
        self._job = GuestJob(guest, self._log, script, length, limit_s, request.input_mb, request.output_mb)

    def has_finished(self) -> bool:
        assert self._job
        if self._job.has_finished():
            self._job = None
        return not self._job

    def stop(self) -> None:
        if self._job:
            self._job.stop()
            self._job = None
