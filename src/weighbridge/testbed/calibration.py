"""A host's capacities, from what fio and iperf3 printed."""

from typing import Any, NamedTuple


class Directions(NamedTuple):
    """Reading and writing, or receiving and sending."""

    first: float
    second: float

    @property
    def capacity(self) -> float:
        """The lower, so that a host that is saturated in either direction shows as full."""
        return min(self)


def capacities(measured: dict[str, Any]) -> dict[str, Directions]:
    """Keyed as in the inventory."""
    jobs = {job["jobname"]: job for job in measured["fio"]["jobs"]}
    ways = ("read", "write")
    return {
        "disk_iops": Directions(*(jobs[f"iops_{way}"][way]["iops"] for way in ways)),
        "disk_mbyte_s": Directions(*(jobs[f"bytes_{way}"][way]["bw_bytes"] / 1e6 for way in ways)),
        "net_mbit_s": Directions(
            *(run["end"]["sum_received"]["bits_per_second"] / 1e6 for run in measured["iperf3"])
        ),
    }
