"""One workload on one guest, from set-up to its last output."""

import contextlib
import os
import secrets
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Self

from weighbridge.processes import tethered
from weighbridge.workloads import definition, parsers
from weighbridge.workloads.generator import PYTHON, Workspace
from weighbridge.workloads.guest import Command, CommandError, Guest, tail

_SETUP_TIMEOUT_S = 300
_OVERRUN_S = 60  # for a load to start up and to finish its last requests


class Job:
    """As a context manager, it stops its load on exit. Its files' names begin with `output`."""

    def __init__(
        self,
        workload: definition.Workload,
        guest: Guest,
        seconds: int,
        output: Path,
        seed: int = 1,
        generator: Sequence[str] = (),
    ) -> None:
        """`generator` is the ssh command of the host that runs the outside commands, if not this one."""
        self.workload = workload
        self.guest = guest
        self._seconds = seconds
        self._output = output.resolve()
        self._log = Path(f"{self._output}.log")
        self._password = secrets.token_hex(16)
        self._variables = {
            "ADDRESS": guest.address,
            "DURATION": str(seconds),
            "SEED": str(seed),
            "PASSWORD": self._password,
        }
        self._remote = Workspace(generator) if generator and (workload.outside or workload.prepare) else None
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def set_up(self) -> None:
        try:
            if self.workload.setup:
                self._inside(self.workload.setup).run("setup", _SETUP_TIMEOUT_S)
            if self.workload.prepare:
                self._outside(self.workload.prepare).run("prepare", _SETUP_TIMEOUT_S)
        except CommandError as error:
            raise CommandError(self._redact(str(error))) from None

    def start(self) -> None:
        """The load ends with the calling thread, if not before."""
        inside, outside = self.workload.inside, self.workload.outside
        command = self._outside(outside) if outside else self._inside(inside or "")
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                tethered(command.arguments),
                env=command.environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        assert self._process.stdin
        with self._process.stdin as stdin:
            stdin.write(command.stdin.encode())

    def check_running(self) -> None:
        assert self._process
        if (code := self._process.poll()) is not None:
            raise CommandError(f"its load ended early, with exit code {code}: {tail(self._printed())}")

    def output(self) -> str:
        """Wait for the load to end, and return what it printed."""
        assert self._process
        try:
            code = self._process.wait(self.workload.timeout_s or self._seconds + _OVERRUN_S)
        except subprocess.TimeoutExpired:
            raise CommandError(f"its load did not end in time: {tail(self._printed())}") from None
        if code:
            raise CommandError(f"its load exited with {code}: {tail(self._printed())}")
        return self._printed()

    def measurement(self) -> parsers.Measurement:
        """Wait for the load to end, and read its figures."""
        before = _ended_childrens_cpu_s()
        printed = self.output()
        cpu_s = _ended_childrens_cpu_s() - before
        if self._remote and self.workload.outside:
            cpu_s = self._remote.collect(self._output)
        cores = round(cpu_s / self._seconds, 2)
        if self.workload.parser == "locust":
            found = parsers.locust(Path(f"{self._output}_stats.csv").read_text(), self._seconds)
        else:
            found = parsers.sysbench(printed)
        found.generator_cores = cores if self.workload.outside else None
        return found

    def stop(self) -> None:
        """A load inside the guest ends when it next prints, since its connection is gone."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._log.write_text(self._printed())
        if self._remote:
            with contextlib.suppress(CommandError):  # its load is bounded, and the VMs must still be deleted
                self._remote.clear()

    def _printed(self) -> str:
        return self._redact(self._log.read_text(errors="replace"))

    def _redact(self, text: str) -> str:
        return text.replace(self._password, "[password]")

    def _inside(self, script: str) -> Command:
        variables = self._variables | {"ADDRESS": self.guest.own_address or self.guest.address}
        assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        return self.guest.command("\n".join([*assignments, script]))

    def _outside(self, command: str) -> Command:
        variables = self._variables | {
            "PYTHON": PYTHON if self._remote else sys.executable,
            "HERE": str(self.workload.folder),
            "OUTPUT": self._remote.output if self._remote else str(self._output),
        }
        environment = {
            name: Template(value).substitute(variables) for name, value in self.workload.environment.items()
        }
        arguments = [Template(word).substitute(variables) for word in shlex.split(command)]
        if self._remote:
            return self._remote.command(arguments, environment, self.workload.folder)
        return Command(arguments, environment={**os.environ, **environment})


def _ended_childrens_cpu_s() -> float:
    times = os.times()
    return times.children_user + times.children_system


def start_neighbour(name: str, guest: Guest, seconds: int, output: Path) -> Job:
    """Set up and start one of the kit's workloads on a guest that answers ssh."""
    job = Job(definition.load(name), guest, seconds, output)
    job.set_up()
    job.start()
    return job
