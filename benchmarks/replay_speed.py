"""Time `weighbridge replay`, start-up and report included, beside the time inside Nova's two handlers.

    python benchmarks/replay_speed.py [SCENARIO...] [--policies A,B] [--repeat N] [--jobs N]

With no scenario it runs thousand-hosts. The targets are in docs/results.md.
"""

import argparse
import itertools
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from timing import cost

from nova_loadaware.policies import NAMES
from weighbridge.replay import results

TINY = "order-grouped"


class Timing(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float
    handlers_cpu_s: float


def run(scenario: str, policy: str) -> Timing:
    with tempfile.TemporaryDirectory() as out:
        took = cost("replay", scenario, "--policies", policy, "--out", out)
        [result] = results.read(Path(out)).scenarios
    return Timing(*took, result.outcomes[policy].figures.decision_ms * result.vms / 1000)


def median(scenario: str, policy: str, repeat: int) -> Timing:
    timings = [run(scenario, policy) for _ in range(repeat)]
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=["thousand-hosts"])
    parser.add_argument("--policies", default=",".join(NAMES))
    parser.add_argument("--repeat", type=int, default=1, help="runs of which each figure is the median")
    parser.add_argument("--jobs", type=int, default=1, help="replays side by side; at most one for each core")
    arguments = parser.parse_args()

    run(TINY, NAMES[0])  # fills the caches of bytecode and files
    print(f"Start-up, as a replay of {TINY}: {median(TINY, NAMES[0], arguments.repeat).wall_s:.1f} s\n")
    print("| Scenario | Policy | Wall, s | CPU, s | In handlers, s | CPU / handlers | Peak, MiB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    cases = list(itertools.product(arguments.scenarios, arguments.policies.split(",")))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        timings = pool.map(lambda case: median(case[0], case[1], arguments.repeat), cases)
        for (scenario, policy), took in zip(cases, timings, strict=True):
            ratio = took.cpu_s / took.handlers_cpu_s
            print(
                f"| {Path(scenario).stem} | `{policy}` | {took.wall_s:.1f} | {took.cpu_s:.1f} "
                f"| {took.handlers_cpu_s:.1f} | {ratio:.2f} | {took.peak_mib:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
