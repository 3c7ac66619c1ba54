"""Keeps what hosts are made of, and the load of each CPU where VMs run on only some of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nova_loadaware.hints import MOST
from nova_loadaware.samples import Hardware, HardwareSource, TelemetryError
from nova_loadaware.telemetry.doubts import Doubts

# Each CPU is a series in every refresh of every worker. A small fleet's are all read, so that the first
# request finds them; of a large fleet's, only those of hosts that a request has found to be divided.
_CPUS_OF_A_SMALL_FLEET = 8_192
_MOST_CPUS = 131_072


@dataclass(frozen=True, eq=False)
class Insides:
    """Rows are those of the snapshot that this belongs to."""

    hardware: Hardware  # each field an array
    cpu_loads: Mapping[int, Mapping[int, float]]  # by row and CPU; a host has all its CPUs, or is left out
    shared_sets: np.ndarray  # requests fill it for later ones: Nova's count of vCPUs, then pools._Cpus


class Inspector:
    def __init__(self, source: HardwareSource, doubts: Doubts) -> None:
        self._source, self._doubts = source, doubts
        self._hardware: Mapping[str, Hardware] = {}
        self.divided: set[str] = set()  # requests add to it

    def inspect(self, at: int, targets: Sequence[str]) -> Insides:
        """Hardware seldom changes, so a failure leaves the last answer in use."""
        cpu_loads: Mapping[str, Mapping[int, float]] = {}
        try:
            read = self._source.hardware(at)
            self._hardware = {host: self._possible(host, read[host], at) for host in targets if host in read}
            cpu_loads = self._source.cpu_loads(at, self._worth_reading())
        except TelemetryError as error:
            self._doubts.note(f"{error} (for hosts' hardware)", "hardware")
        table = np.array([*(self._hardware.get(host, Hardware()) for host in targets), Hardware()])
        hardware = Hardware(*table.T)
        complete = {
            row: cpu_loads[host]
            for row, host in enumerate(targets)
            if host in cpu_loads and len(cpu_loads[host]) == table[row, 0]
        }
        return Insides(hardware, complete, np.full((len(table), 6), np.nan))

    def _possible(self, host: str, hardware: Hardware, at: int) -> Hardware:
        huge_mb = max(hardware.huge_mb, hardware.all_huge_mb)
        if not 0 <= hardware.free_huge_mb <= hardware.huge_mb or huge_mb >= hardware.ram_mb:
            self._doubts.impossible(host, "memory size", at)
            hardware = Hardware(hardware.cpus, link_mbit_s=hardware.link_mbit_s)
        if hardware.link_mbit_s > MOST["net_mbit_s"]:
            self._doubts.impossible(host, "link speed", at)
            hardware = hardware._replace(link_mbit_s=math.nan)
        return hardware

    def _worth_reading(self) -> list[str]:
        cpus = {host: each.cpus for host, each in self._hardware.items() if each.cpus > 1}
        if sum(cpus.values()) <= _CPUS_OF_A_SMALL_FLEET:
            return list(cpus)
        hosts = [host for host in cpus if host in self.divided]
        return hosts[: np.searchsorted(np.cumsum([cpus[host] for host in hosts]), _MOST_CPUS, "right")]
