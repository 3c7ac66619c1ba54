"""Time Nova's filtering and weighing with the plugin beside Nova's default, and time the plugin's refreshes.

    python benchmarks/plugin_speed.py [--hosts 1000,10000] [--policies headroom,headroom+filter]

Hosts, telemetry and Placement are synthetic; the handlers, the ledger, records, metrics and log are real.
Every host has huge pages and divided CPUs, which cost the plugin most. The target is in docs/results.md.
"""

import argparse
import gc
import logging
import math
import os
import random
import statistics
import tempfile
import time
import tracemalloc
import uuid
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nova.conf
import numpy as np
from nova import objects
from nova.scheduler.host_manager import HostState

from nova_loadaware import offline, policies
from nova_loadaware.arithmetic.roster import Reading, key
from nova_loadaware.guests import Guests
from nova_loadaware.hints import Vm
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.samples import Batch, Hardware, Sample
from nova_loadaware.state.ledger import Ledger

BASELINE = "nova-default"
VMS_ON_A_HOST, VM_LIFETIME_S, HOSTS_IN_A_RACK, MULTI_CREATE = 15, 30 * 86400, 40, 5
CPUS, SHARED_CPUS = 96, 64  # the rest are for pinned VMs
SETTINGS = Settings(disk_mbyte_s={"*": 400}, net_mbit_s={"*": 10000}, prometheus_timeout=3600)


class SyntheticCloud:
    name, most_readings, oldest = "The synthetic telemetry", 6, -math.inf

    def __init__(self, size: int, folder: Path) -> None:
        self.now, self.folder, self.rng = 1_800_000_003.0, folder, random.Random(0)
        racks = [
            objects.Aggregate(name=f"r{n}", metadata={"rack": str(n)})
            for n in range(size // HOSTS_IN_A_RACK + 1)
        ]
        self.hosts = [self._host(f"cmp{n}", racks[n // HOSTS_IN_A_RACK]) for n in range(size)]
        self.allocated = {
            host.uuid: dict.fromkeys(host.instances, Vm(2, 4096, 0.5, 2048, 5, 20)) for host in self.hosts
        }
        ledger, generations = Ledger(folder, SETTINGS), self.generations()
        for provider, vms in self.allocated.items():
            for count in range(1, VMS_ON_A_HOST + 1):
                arrived = self.now - self.rng.uniform(0, VM_LIFETIME_S)
                ledger.reconcile(
                    provider, generations[provider], dict(list(vms.items())[:count]), arrived, self.now
                )
            ledger.reserve(provider, *self.reserved(provider))

    def _host(self, name: str, rack: Any) -> Any:
        host = HostState(name, name, str(uuid.UUID(int=1)))
        shared, dedicated = set(range(SHARED_CPUS)), set(range(SHARED_CPUS, CPUS))
        cell = objects.NUMACell(cpuset=shared, pcpuset=dedicated, pinned_cpus=set())
        vars(host).update(
            uuid=str(uuid.uuid4()),
            vcpus_total=SHARED_CPUS,
            numa_topology=objects.NUMATopology(cells=[cell]),
            vcpus_used=self.rng.randrange(20, 200),
            cpu_allocation_ratio=4.0,
            total_usable_ram_mb=2**18,
            free_ram_mb=self.rng.randrange(2**14, 2**18),
            ram_allocation_ratio=1.0,
            free_disk_mb=self.rng.randrange(2**18, 2**21),
            hypervisor_version=9_000_000,
            instances={str(uuid.uuid4()): None for _ in range(VMS_ON_A_HOST)},
            aggregates=[rack],
            service={"disabled": False, "last_seen_up": datetime.now(UTC)},
        )
        return host

    def fetch(self, after: float, until: float, step: int) -> Batch:
        load = self.rng.uniform
        return Batch(
            [
                Sample(host.host, at - 5, load(0, 0.8), load(0, 0.8), load(0, 300), net_mbit_s=load(0, 5000))
                for at in range(int(after) + step, int(until) + 1, step)
                for host in self.hosts
            ]
        )

    def hardware(self, at: int) -> Mapping[str, Hardware]:
        return {host.host: Hardware(CPUS, 2**18, 2**16, 2**15, 2**16, 25_000) for host in self.hosts}

    def cpu_loads(self, at: int, hosts: Sequence[str]) -> Mapping[str, Mapping[int, float]]:
        return {host: {cpu: self.rng.random() for cpu in range(CPUS)} for host in hosts}

    def read(self, at: int) -> Reading:
        """One VM in fifty is away in each reading, so that every host's history has some to follow."""
        vms = [(key(vm), key(host.host)) for host in self.hosts for vm in host.instances]
        keys, hosts = np.array([each for each in vms if self.rng.random() > 0.02]).T
        served = np.random.default_rng(at).random((len(keys), 5)) * [2, 4096, 10, 40, 100]
        kinds, sizes = np.column_stack([keys % 40, keys % 999, keys % 7]), np.tile([2, 4096], (len(keys), 1))
        return Reading(keys, hosts, kinds, sizes, served, served < 0, np.unique(hosts))

    def generations(self) -> Mapping[str, int]:
        return {provider: key(next(reversed(vms))) for provider, vms in self.allocated.items()}

    def consumers(self, provider: str) -> Mapping[str, Vm]:
        return self.allocated[provider]

    def reserved(self, provider: str) -> tuple[float, float]:
        return 0, 8192


def timed(work: Callable[[], object]) -> float:
    gc.collect()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def schedule(scheduler: offline.Scheduler, hosts: list[Any], count: int) -> str:
    """As nova-scheduler does: a pass for each instance, and after several one more for alternates.

    Returns the last instance.
    """
    spec = objects.RequestSpec(
        flavor=objects.Flavor(
            name="small", vcpus=2, memory_mb=4096, extra_specs={"loadaware:cpu_cores": "1"}
        ),
        image=objects.ImageMeta(properties=objects.ImageMetaProps()),
        instance_group=None,
        scheduler_hints={},
    )
    for index in range(count + (count > 1)):
        if index < count:
            spec.instance_uuid = str(uuid.uuid4())
        hosts = [weighed.obj for weighed in scheduler.weigh(scheduler.filter(hosts, spec, index), spec)]
    return spec.instance_uuid


def compare(cloud: SyntheticCloud, monitor: Monitor, names: list[str], rounds: int) -> None:
    schedulers, guests = {}, Guests(cloud, SETTINGS)
    for name in (BASELINE, *names):
        with offline.scheduler(policies.parse(name), monitor, cloud, cloud.folder, guests) as schedulers[
            name
        ]:
            schedulers[name].reconcile()
    for count in (1, MULTI_CREATE):
        took: dict[str, list[float]] = {name: [] for name in schedulers}
        for _ in range(math.ceil(rounds / math.sqrt(count))):
            for name in cloud.rng.sample(list(schedulers), len(schedulers)):
                took[name].append(timed(lambda: schedule(schedulers[name], cloud.hosts, count)))  # noqa: B023
        for name in names:
            ratios = [ours / theirs for ours, theirs in zip(took[name], took[BASELINE], strict=True)]
            low, median, high = statistics.quantiles(ratios)
            print(
                f"{len(cloud.hosts):,} hosts, {count} VMs, {name}: {median:.3f} "
                f"(quartiles {low:.2f} to {high:.2f}) "
                f"times {BASELINE}'s {statistics.median(took[BASELINE]) * 1000:.0f} ms",
                flush=True,
            )


def refreshes(cloud: SyntheticCloud) -> Monitor:
    monitor = Monitor(cloud, SETTINGS, lambda: cloud.now)
    tracemalloc.start()
    monitor.refresh()
    monitor.keep_history()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    with offline.scheduler(policies.parse("minmax"), monitor) as scheduler:
        schedule(scheduler, cloud.hosts, 1)  # from which the plugin learns that the hosts are divided
    minutes = []
    for _ in range(5):
        cloud.now += 60
        minutes.append(timed(monitor.refresh))
    with offline.scheduler(policies.parse("headroom"), monitor, cloud, cloud.folder) as scheduler:
        ledger_s = timed(scheduler.reconcile)
    (guests := Guests(cloud, SETTINGS)).refresh(cloud.now - SETTINGS.guest_interval)
    guests_s = timed(lambda: guests.refresh(cloud.now))
    print(
        f"{len(cloud.hosts):,} hosts, refresh: {min(minutes) * 1000:.0f} ms for a new sample, "
        f"{max(minutes) * 1000:.0f} ms with a step of history, {ledger_s * 1000:.0f} ms for the ledger, "
        f"{guests_s * 1000:.0f} ms for the VMs' load; "
        f"{kept / 2**20:.0f} MiB kept, {peak / 2**20:.0f} MiB at most",
        flush=True,
    )
    return monitor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hosts", default="1000,10000")
    parser.add_argument("--policies", default="headroom")
    parser.add_argument("--rounds", type=int, default=41)
    arguments = parser.parse_args()
    objects.register_all()
    logging.basicConfig(filename=os.devnull, level=logging.INFO)
    nova.conf.CONF.set_override("service_down_time", 86400)
    for size in map(int, arguments.hosts.split(",")):
        with tempfile.TemporaryDirectory() as folder:
            cloud = SyntheticCloud(size, Path(folder))
            compare(cloud, refreshes(cloud), arguments.policies.split(","), arguments.rounds)


if __name__ == "__main__":
    main()
