import math

import numpy as np
import pandas as pd
import pytest

from weighbridge.scenario import RESOURCES, About, build

HOST = {
    "vcpus": 8,
    "ram_mb": 16384,
    "disk_gb": 100,
    "cpu_allocation_ratio": 4,
    "disk_mbyte_s": 100,
    "net_mbit_s": 1000,
}
VM = {"arrival_s": 0, "lifetime_s": math.inf, "vcpus": 1, "ram_mb": 512, "disk_gb": 1}


@pytest.fixture(scope="session")
def small():
    """Makes a scenario from {host: changes}, {vm: changes} and [(vm, time, {resource: demand})]."""

    def make(hosts, vms, demand=(), name="small", **about):
        def table(key, rows, defaults):
            empty = {"aggregates": (), "extra_specs": {}}
            empty |= {"host": "", "server_group": "", "zone": ""} if key == "vm" else {}
            used = {
                column: value for column, value in empty.items() if any(column in r for r in rows.values())
            }
            return pd.DataFrame({key: name, **defaults, **used, **changes} for name, changes in rows.items())

        samples = pd.DataFrame(
            [{"vm": vm, "time_s": time, **values} for vm, time, values in demand],
            columns=["vm", "time_s", *RESOURCES, "disk_iops"],
        ).fillna(0)
        return build(name, table("host", hosts, HOST), table("vm", vms, VM), samples, About(**about))

    return make


@pytest.fixture(scope="session")
def random_scenario(small):
    """A crowded scenario whose times are multiples of `tick`, with a sample at each multiple of `every`."""

    def make(seed, tick=7, every=None):
        random = np.random.default_rng(seed)

        def pick(*values):
            return values[random.integers(len(values))]

        hosts = {
            f"h{n}": {
                "vcpus": pick(2, 4, 8),
                "ram_mb": pick(8192, 16384),
                "cpu_allocation_ratio": pick(1, 1.5, 4),
            }
            for n in range(5)
        }
        vms, demand = {}, []
        for n in range(40):
            start, life = 3 * int(random.integers(20)), int(random.integers(1, 60))
            size = {"vcpus": pick(1, 2, 4), "ram_mb": pick(1024, 4096), "disk_gb": pick(0, 10, 40)}
            vms[f"v{n}"] = {"arrival_s": start * tick, "lifetime_s": life * tick, **size}
            ticks = range(start, start + life, every) if every else np.flatnonzero(random.random(130) < 0.1)
            for at in ticks:
                values = random.random(4) * [size["vcpus"], size["ram_mb"], 50, 400]
                demand.append((f"v{n}", at * tick, dict(zip(RESOURCES, values.round(3), strict=True))))
        return small(hosts, vms, demand, sampling_interval_s=300 if every else 30)

    return make
