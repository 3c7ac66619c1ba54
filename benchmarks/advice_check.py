"""How often `advise` recommends a change where no placement can help, and how long a month of 50 hosts takes.

python benchmarks/advice_check.py futile [--seeds N]
python benchmarks/advice_check.py month
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from timing import cost

from weighbridge import api
from weighbridge.scenario import About, Scenario, build, load, write

STEP_S, STEPS, VMS, VCPUS = 900, 192, 48, 8
Draw = np.random.Generator


def _scenario(arrival: np.ndarray, cores: np.ndarray, vcpus: list[int], ram_mb: int = 1024) -> Scenario:
    """`arrival` is a step for each VM, and `cores` has a row for each VM and a column for each step."""
    hosts = pd.DataFrame({"host": [f"h{n}" for n in range(len(vcpus))], "vcpus": vcpus}).assign(
        ram_mb=65536, disk_gb=4000, cpu_allocation_ratio=16, disk_mbyte_s=400, net_mbit_s=1000
    )
    names = [f"v{n}" for n in range(VMS)]
    requests = pd.DataFrame({"vm": names, "arrival_s": arrival * STEP_S}).assign(
        lifetime_s=np.inf, vcpus=VCPUS, ram_mb=ram_mb, disk_gb=20
    )
    demand = pd.DataFrame({"vm": np.repeat(names, STEPS), "time_s": np.tile(np.arange(STEPS) * STEP_S, VMS)})
    demand = demand.assign(cpu_cores=cores.clip(0, VCPUS).ravel(), ram_mb=512, disk_mbyte_s=0, net_mbit_s=0)
    return build(
        "futile", hosts, requests, demand, About(sampling_interval_s=STEP_S, duration_s=STEPS * STEP_S)
    )


def _early(draw: Draw) -> np.ndarray:
    return np.sort(draw.integers(0, STEPS // 2, VMS))


def noise(draw: Draw) -> Scenario:
    """All VMs are alike, and a sample says nothing of the next."""
    return _scenario(_early(draw), draw.exponential(1.5, (VMS, STEPS)), [16] * 6)


def one_burst(draw: Draw) -> Scenario:
    """VMs differ for good, but all arrive before any has shown it."""
    levels = draw.lognormal(0.2, 0.8, (VMS, 1))
    return _scenario(np.zeros(VMS), levels * draw.lognormal(0, 0.3, (VMS, STEPS)), [16] * 6)


def late_hogs(draw: Draw) -> Scenario:
    """A few VMs turn busy for good, after the last has been placed."""
    busy = (draw.random((VMS, 1)) < 0.3) & (np.arange(STEPS) >= STEPS // 4)
    return _scenario(_early(draw) // 2, np.where(busy, 5.0, 0.3), [16] * 6)


def no_choice(draw: Draw) -> Scenario:
    """Each host has room for one VM, and which VM will exceed a small host is not known."""
    scenario = _scenario(_early(draw), draw.lognormal(1, 0.5, (VMS, 1)) * np.ones(STEPS), [8] * VMS, 60000)
    scenario.hosts["cpu_cores"] = draw.choice([3.0, 8.0], VMS)
    return scenario


FAMILIES: list[Callable[[Draw], Scenario]] = [noise, one_burst, late_hogs, no_choice]


def advised(family: Callable[[Draw], Scenario], seed: int) -> str:
    advice = api.advise(family(np.random.default_rng(seed)), seed=seed)
    return advice.recommendation.policy if advice.recommendation else advice.verdict


def futile(seeds: range) -> None:
    with ProcessPoolExecutor() as pool:
        for family in FAMILIES:
            answers = Counter(pool.map(advised, [family] * len(seeds), seeds))
            print(f"{family.__name__}: {dict(answers)}", flush=True)


def month() -> None:
    recipe = yaml.safe_load((Path(__file__).parent / "scenarios/thousand-hosts.yml").read_text())
    for each in (*recipe["hosts"], *recipe["vms"]):
        each["count"] //= 20
    for each in recipe["vms"]:
        each.pop("mean_lifetime_s", None)
    recipe |= {"title": "A month", "duration_s": 30 * 86400, "arrivals": {"per_hour": 2}}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "month.yml").write_text(yaml.safe_dump(recipe))
        write(scenario := load(Path(folder, "month.yml")), Path(folder, "month"))
        took = cost("advise", Path(folder, "month"), "--out", Path(folder, "out"))
        print(json.loads(Path(folder, "out/summary.json").read_text())["answer"])
    sizes = f"{len(scenario.hosts)} hosts, {len(scenario.requests)} VMs, {len(scenario.demand):,} samples"
    print(f"{sizes}: {took.wall_s:.0f} s, {took.cpu_s:.0f} CPU s, {took.peak_mib:.0f} MiB in one process")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["futile", "month"])
    parser.add_argument("--seeds", type=int, default=50)
    arguments = parser.parse_args()
    # The rule for a verdict was settled on lower seeds.
    futile(range(100, 100 + arguments.seeds)) if arguments.what == "futile" else month()
