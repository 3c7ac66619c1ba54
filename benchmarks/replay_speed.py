"""Time `weighbridge replay`, start-up and report included, beside the time inside Nova's two handlers.

    python benchmarks/replay_speed.py [SCENARIO...] [--policies A,B]

With no scenario it runs thousand-hosts. The targets are in docs/replay.md.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from nova_loadaware.policies import NAMES
from weighbridge.processes import tethered
from weighbridge.replay import results

TINY = "order-grouped"


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float
    handlers_cpu_s: float
    peak_mib: float


def run(scenario: str, policy: str) -> Timing:
    with tempfile.TemporaryDirectory() as out:
        command = [
            sys.executable,
            "-m",
            "weighbridge",
            "replay",
            scenario,
            "--policies",
            policy,
            "--out",
            out,
        ]
        started = time.perf_counter()
        with subprocess.Popen(tethered(command), stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        if status:
            raise SystemExit(f"replaying {scenario} under {policy} failed")
        [result] = results.read(Path(out)).scenarios
    handlers_cpu_s = result.outcomes[policy].figures.decision_ms * result.vms / 1000
    return Timing(wall_s, usage.ru_utime + usage.ru_stime, handlers_cpu_s, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=["thousand-hosts"])
    parser.add_argument("--policies", default=",".join(NAMES))
    arguments = parser.parse_args()

    run(TINY, NAMES[0])  # fills the caches of bytecode and files
    print(f"Start-up, as a replay of {TINY}: {run(TINY, NAMES[0]).cpu_s:.1f} s of CPU\n")
    print("| Scenario | Policy | Wall, s | CPU, s | In handlers, s | CPU / handlers | Peak, MiB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for scenario in arguments.scenarios:
        for policy in arguments.policies.split(","):
            took = run(scenario, policy)
            ratio = took.cpu_s / took.handlers_cpu_s
            print(
                f"| {Path(scenario).stem} | `{policy}` | {took.wall_s:.1f} | {took.cpu_s:.1f} "
                f"| {took.handlers_cpu_s:.1f} | {ratio:.2f} | {took.peak_mib:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
