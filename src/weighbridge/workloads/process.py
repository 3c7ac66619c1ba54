"""A load's process on this machine."""

import os
import signal
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import psutil

from weighbridge.processes import tethered
from weighbridge.workloads.guest import Command


class Process:
    """Has a thread of its own, since a tethered process ends with the thread that started it."""

    def __init__(self, command: Command, log: Path) -> None:
        self.exit_code: int | None = None
        self._cpu_s = 0.0
        self._reaping = threading.Lock()  # once it is reaped, its id may be another's
        started: Future[subprocess.Popen[bytes]] = Future()
        self._thread = threading.Thread(target=self._run, args=(command, log, started), daemon=True)
        self._thread.start()
        self._popen = started.result()
        self.write(command.stdin)

    def _run(self, command: Command, log: Path, started: Future[subprocess.Popen[bytes]]) -> None:
        try:
            with log.open("wb") as file:
                popen = subprocess.Popen(
                    tethered(command.arguments),
                    env=command.environment,
                    stdin=subprocess.PIPE,
                    stdout=file,
                    stderr=subprocess.STDOUT,
                )
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(popen)
        os.waitid(os.P_PID, popen.pid, os.WEXITED | os.WNOWAIT)
        with self._reaping:
            _, status, usage = os.wait4(popen.pid, 0)
            self._cpu_s = usage.ru_utime + usage.ru_stime
            self.exit_code = popen.returncode = os.waitstatus_to_exitcode(status)

    def write(self, text: str) -> None:
        assert self._popen.stdin
        with suppress(BrokenPipeError):  # its exit code and its log say why
            self._popen.stdin.write(text.encode())
            self._popen.stdin.flush()

    def close_input(self) -> None:
        assert self._popen.stdin
        with suppress(BrokenPipeError):
            self._popen.stdin.close()

    def has_ended(self, within_s: float = 0) -> bool:
        self._thread.join(within_s)
        return self.exit_code is not None

    def cpu_s(self) -> float:
        """So far: its own, and that of the children that it has waited for."""
        with self._reaping:
            if self.exit_code is not None:
                return self._cpu_s
            return sum(psutil.Process(self._popen.pid).cpu_times()[:4])

    def kill(self) -> None:
        with self._reaping:
            if self.exit_code is None:
                os.kill(self._popen.pid, signal.SIGKILL)
        self._thread.join()
        self.close_input()
