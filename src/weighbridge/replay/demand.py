"""What each VM demands at any instant. VMs and hosts are numbered by their rows in the scenario."""

from typing import NamedTuple

import numpy as np

from weighbridge.scenario import RESOURCES, Scenario

MEASURES = (*RESOURCES, "disk_iops")
NET = MEASURES.index("net_mbit_s")
NOWHERE = -1


class Move(NamedTuple):
    """Until it ends, the VM loads its source, and is allocated on both hosts."""

    vm: int
    start_s: float
    end_s: float
    source: int
    target: int
    mbit_s: float  # that the copy adds to both hosts' networks


def after(start: np.ndarray | float, seconds: np.ndarray | float) -> np.ndarray:
    """The sum to the microsecond, so that a VM that comes at 0.1 s for 0.2 s has left at 0.3 s."""
    return np.maximum(start, np.round(np.add(start, seconds), 6))


def capacities(scenario: Scenario) -> np.ndarray:
    """capacity[host, measure]; infinite where none is declared."""
    return scenario.hosts[list(MEASURES)].astype(float).fillna(np.inf).to_numpy()


class Demand:
    def __init__(self, scenario: Scenario) -> None:
        requests, samples = scenario.requests, scenario.demand
        self.arrival = requests["arrival_s"].to_numpy(float)
        self.departure = after(self.arrival, requests["lifetime_s"].to_numpy(float))
        # These were there already, and start on their real hosts under every policy.
        self.is_standing = (self.arrival == 0) & (requests["host"] != "").to_numpy()

        vm = samples["vm"].cat.codes.to_numpy(np.int64)
        self._time = samples["time_s"].to_numpy(float)
        self._first_row = np.searchsorted(vm, np.arange(len(requests) + 1))
        # One more row, of zeros, for a VM that has had no sample yet.
        self._values = np.zeros((len(samples) + 1, len(MEASURES)))
        for column, measure in enumerate(MEASURES):
            self._values[:-1, column] = samples[measure]
        # A whole number that sorts as (vm, time) does lets one search serve many VMs.
        self.instants = np.unique(self._time)
        self._keys = vm * len(self.instants) + np.searchsorted(self.instants, self._time)

    def at(self, vms: np.ndarray | int, times: np.ndarray | float) -> np.ndarray:
        """demand[.., measure] of many VMs at one time, or of one VM at many, whether or not alive then."""
        keys = vms * len(self.instants) + np.searchsorted(self.instants, times, side="right")
        rows = np.searchsorted(self._keys, keys) - 1
        return self._values[np.where(rows >= self._first_row[vms], rows, -1)]

    def changes(self, vm: int, *life: float) -> np.ndarray:
        """When the VM's demand may change on a host that has it from one time until another."""
        times = self._time[self._first_row[vm] : self._first_row[vm + 1]]
        return np.concatenate([life, times[(life[0] < times) & (times < life[1])]])
