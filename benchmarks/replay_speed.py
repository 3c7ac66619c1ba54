"""Time `weighbridge replay`, start-up and report included, and beside it an earlier commit's.

    python benchmarks/replay_speed.py [SCENARIO] [--policies A,B] [--against COMMIT] [--jobs N]

The scenario is thousand-hosts by default. The targets are in docs/results.md.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from timing import Cost, cost

from weighbridge.paths import PROJECT


def run(scenario: str, policy: str, tree: Path) -> tuple[Cost, pd.Series]:
    code = {"PYTHONPATH": f"{tree}/src{os.pathsep}{tree}/scheduler_plugin"}
    with tempfile.TemporaryDirectory() as out:
        took = cost("replay", scenario, "--policies", policy, "--out", out, **code)
        [placements] = Path(out).glob("*/placements.csv")
        return took, pd.read_csv(placements, dtype=str, keep_default_na=False)["host"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "scenario", nargs="?", default=str(PROJECT / "benchmarks/scenarios/thousand-hosts.yml")
    )
    parser.add_argument("--policies", default="nova-default,headroom")
    parser.add_argument("--against", help="a commit, whose code runs on the same scenario")
    parser.add_argument("--jobs", type=int, default=1, help="replays side by side; at most one for each core")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as earlier, ThreadPoolExecutor(arguments.jobs) as pool:
        trees = {"now": PROJECT}
        if arguments.against:
            archive = subprocess.check_output(["git", "archive", arguments.against], cwd=PROJECT)
            subprocess.run(["tar", "-xC", earlier], input=archive, check=True)
            trees[arguments.against] = Path(earlier)
        cases = list(itertools.product(reversed(trees), arguments.policies.split(",")))  # the slowest first
        runs = pool.map(lambda case: run(arguments.scenario, case[1], trees[case[0]]), cases)
        found = dict(zip(cases, runs, strict=True))
    print("| Code | Policy | Wall, s | CPU, s | Peak, MiB | CPU / now | VMs placed otherwise |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for (code, policy), (took, hosts) in found.items():
        now, hosts_now = found["now", policy]
        print(
            f"| {code} | `{policy}` | {took.wall_s:.1f} | {took.cpu_s:.1f} | {took.peak_mib:.0f} "
            f"| {took.cpu_s / now.cpu_s:.1f} | {(hosts != hosts_now).sum()} |"
        )


if __name__ == "__main__":
    main()
