"""Times a whole command of the kit, start-up included."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from weighbridge.processes import tethered


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def cost(*arguments: str | Path, **environment: str) -> Cost:
    command, started = tethered([sys.executable, "-m", "weighbridge", *arguments]), time.perf_counter()
    with subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
