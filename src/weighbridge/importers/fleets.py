"""Hosts for a trace, which has none."""

import math
from pathlib import Path

import pandas as pd

from weighbridge.errors import InputError
from weighbridge.inputs import read_bytes
from weighbridge.scenario.model import HOSTS
from weighbridge.scenario.tables import read_table
from weighbridge.scenario.validation import checked_hosts

DISK_GB_PER_VCPU = 20
USUAL_HOST = {"vcpus": 32, "ram_mb": 262144, "disk_gb": 4000}
CPU_ALLOCATION_RATIO = 4
FILL = 0.8  # of the allocation that runs out first


def given_hosts(path: Path | None, count: int | None) -> pd.DataFrame | None:
    if not path:
        return None
    if count:
        raise InputError("give --hosts or --host-count, not both")
    table = read_table(str(path), read_bytes(path), HOSTS)
    if unknown := table.unknown_columns(HOSTS):  # they would not reach the new folder, which warns of them
        raise InputError("\n".join(f"{path}: {each}" for each in unknown))
    return checked_hosts(table)


def made_up_hosts(
    requests: pd.DataFrame, count: int | None, allocated: pd.Series
) -> tuple[pd.DataFrame, str]:
    """Equal hosts, each big enough for the biggest VM, and a note on them."""
    host = {size: max(usual, int(requests[size].max())) for size, usual in USUAL_HOST.items()}
    allocatable = host | {"vcpus": host["vcpus"] * CPU_ALLOCATION_RATIO}
    count = count or math.ceil(max(allocated[size] / amount for size, amount in allocatable.items()) / FILL)
    names = [f"host-{number:0{len(str(count))}}" for number in range(1, count + 1)]
    host |= {"cpu_allocation_ratio": CPU_ALLOCATION_RATIO, "disk_mbyte_s": 400, "net_mbit_s": 1000}
    shape = "{vcpus} vCPUs, {ram_mb} MB, {disk_mbyte_s} MB/s and {net_mbit_s} Mbit/s".format(**host)
    return pd.DataFrame({"host": names}).assign(
        **host
    ), f"The trace has no hosts: made up {count} with {shape}."
