"""One real VM of a live run: booted through Nova, and given jobs over ssh. No call here waits for it."""

import math
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

from weighbridge.admission.model import Request
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.results import Placement
from weighbridge.errors import WeighbridgeError
from weighbridge.processes import tethered
from weighbridge.workloads.guest import tail

BOOT_TIMEOUT_S = 300
_ASK_EVERY_S = 2
# A guest that has gone leaves its connection open. A starved one may be silent for some time.
_ALIVE = ("-oServerAliveInterval=10", "-oServerAliveCountMax=4")


class LostError(WeighbridgeError):
    """The VM did not boot, or a job on it failed."""


class RentedVm:
    def __init__(self, fleet: Fleet, placement: Placement, log: Path) -> None:
        self.placement, self.is_ready = placement, False
        self._fleet, self._log = fleet, log
        self._process: subprocess.Popen[bytes] | None = None
        self._asked_at = self._limit_at = 0.0

    @property
    def is_busy(self) -> bool:
        return self._process is not None

    def has_booted(self) -> bool:
        if self._process and (code := self._process.poll()) is not None:
            self._process, self.is_ready = None, code == 0
        if self.is_ready:
            return True
        if time.time() > self.placement.requested_at + BOOT_TIMEOUT_S:
            raise LostError(f"it did not answer within {BOOT_TIMEOUT_S} s")
        if not self._process and time.monotonic() >= self._asked_at + _ASK_EVERY_S:
            self._asked_at = time.monotonic()
            self._fleet.look(self.placement)
            if self.placement.fault:
                raise LostError(f"Nova did not start it: {self.placement.fault}")
            if self.placement.address:
                self._ssh("true", 0)
        return False

    def start(self, request: Request, script: str, limit_s: float) -> None:
        """Its input and output really cross the network."""
        work = f"timeout {math.ceil(limit_s)} sh -ec {shlex.quote(script)} >&2"
        lines = (
            "cat >/dev/null",
            f"LENGTH={math.ceil(request.length)} {work}",
            f"head -c {round(request.output_mb * 1e6)} /dev/zero",
        )
        self._limit_at = time.monotonic() + 2 * limit_s
        self._ssh(" && ".join(lines), round(request.input_mb * 1e6))

    def has_finished(self) -> bool:
        assert self._process
        if (code := self._process.poll()) is None:
            if time.monotonic() > self._limit_at:
                raise LostError("its job did not end")
            return False
        self._process = None
        if code:
            raise LostError(f"its job exited with {code}: {tail(self._log.read_text(errors='replace'))}")
        return True

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def _ssh(self, command: str, input_bytes: int) -> None:
        program, *arguments = self._fleet.guest(self.placement).ssh()
        with tempfile.TemporaryFile() as zeros, self._log.open("ab") as log:
            zeros.truncate(input_bytes)
            self._process = subprocess.Popen(
                tethered([program, *_ALIVE, *arguments, command]),
                stdin=zeros,
                stdout=subprocess.DEVNULL,
                stderr=log,
            )
