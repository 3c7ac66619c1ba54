"""With a stand-in for systemctl; molecule/default/tests/test_commands.py has the real one."""

import signal
import subprocess
import sys
import time

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.testbed.pause import scheduler_paused

SHELL = ["sh", "-c"]


@pytest.fixture
def signals(tmp_path, fake_programs):
    (log := tmp_path / "signals").touch()
    fake_programs({"systemctl": f'echo "${{2#*=}}" >>{log}'})
    return lambda: log.read_text().split()


def test_the_scheduler_goes_on_after_a_failed_measurement(signals):
    def measure():
        with scheduler_paused(SHELL):
            raise LookupError(*signals())

    with pytest.raises(LookupError, match=r"^STOP$"):
        measure()
    assert signals() == ["STOP", "CONT"]


def test_it_goes_on_after_the_kit_is_killed(signals):
    script = f"""import os, weighbridge.testbed.pause as pause
with pause.scheduler_paused({SHELL}): os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    deadline = time.monotonic() + 30
    while len(signals()) < 2 and time.monotonic() < deadline:
        time.sleep(0.02)
    assert signals() == ["STOP", "CONT"]


def test_a_refusal_is_named(fake_programs):
    fake_programs({"systemctl": "echo no such unit >&2; exit 1"})
    with pytest.raises(WeighbridgeError, match="could not be paused: no such unit"), scheduler_paused(SHELL):
        pytest.fail("measured all the same")
