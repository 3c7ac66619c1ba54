"""What the machine that makes the load was doing meanwhile."""

import contextlib
import time
from collections import defaultdict
from pathlib import Path

import psutil

from weighbridge.campaign.results import Machine

_LAB_CGROUP = "/weighbridge-"
_LEAST_CORES = 0.01


class Watch:
    """From when it is made until finish(). It misses processes that both start and end in between."""

    def __init__(self) -> None:
        self._started, self._times, self._others = time.monotonic(), psutil.cpu_times(), _others_cpu_s()

    def finish(self) -> Machine:
        spent = {
            key: value - getattr(self._times, key) for key, value in psutil.cpu_times()._asdict().items()
        }
        total = sum(spent.values()) - spent["guest"] - spent["guest_nice"] or 1  # those two are in `user` too
        elapsed_s = max(time.monotonic() - self._started, 1)
        cores: dict[str, float] = defaultdict(float)
        for (pid, name), cpu_s in _others_cpu_s().items():
            cores[name] += (cpu_s - self._others.get((pid, name), 0)) / elapsed_s
        return Machine(
            cores=psutil.cpu_count() or 1,
            busy=round(1 - (spent["idle"] + spent["iowait"]) / total, 3),
            stolen=round(spent["steal"] / total, 3),
            others={name: round(used, 2) for name, used in cores.items() if used >= _LEAST_CORES},
        )


def _others_cpu_s() -> dict[tuple[int, str], float]:
    """Of processes that are neither the kit's, a lab host's nor the kernel's. Arguments may hold secrets."""
    kit = psutil.Process()
    ours, found = {kit, *kit.children(recursive=True)}, {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):  # it has ended
            cgroups = Path(f"/proc/{process.pid}/cgroup").read_text()
            if process not in ours and process.cmdline() and _LAB_CGROUP not in cgroups:
                found[process.pid, process.name()] = sum(process.cpu_times()[:2])
    return found
