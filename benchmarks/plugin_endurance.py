"""Shows a worker's memory and the state folder over 100,000 decisions under headroom. Both must level off.

The cloud is plugin_speed.py's with 12 hosts, on which each VM replaces an older one. A decision is made in
every 30 s of its clock, so the run spans 35 days.
"""

import gc
import logging
import os
import tempfile
from pathlib import Path

import nova.conf
import psutil
from nova import objects
from plugin_speed import SyntheticCloud, schedule

from nova_loadaware import offline, policies
from nova_loadaware.guests import Guests
from nova_loadaware.hints import Vm
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.state.roster_file import RosterFile

DECISIONS, REPORTS, BETWEEN_REFRESHES, APART_S = 100_000, 10, 100, 30
# Small enough that the outcomes reach their limit too.
SETTINGS = Settings(record_mb=30, sample_interval=300, max_sample_age=1200, guest_interval=600)


def replace_one(cloud: SyntheticCloud, instance: str) -> None:
    host = cloud.rng.choice(cloud.hosts)
    held = cloud.allocated[host.uuid]
    del host.instances[oldest := next(iter(host.instances))], held[oldest]
    host.instances[instance], held[instance] = None, Vm(2, 4096)


def main() -> None:
    objects.register_all()
    logging.basicConfig(filename=os.devnull, level=logging.INFO)
    nova.conf.CONF.set_override("service_down_time", 86400)
    with tempfile.TemporaryDirectory() as name:
        cloud = SyntheticCloud(12, folder := Path(name))
        monitor, guests = (
            Monitor(cloud, SETTINGS, lambda: cloud.now),
            Guests(cloud, SETTINGS, RosterFile(folder)),
        )
        with offline.scheduler(policies.parse("headroom"), monitor, cloud, folder, guests) as scheduler:
            for done in range(DECISIONS):
                if done % BETWEEN_REFRESHES == 0:
                    monitor.refresh()
                    scheduler.reconcile()
                    scheduler.publish()
                replace_one(cloud, schedule(scheduler, cloud.hosts, 1))
                cloud.now += APART_S
                if (done + 1) % (DECISIONS // REPORTS) == 0:
                    gc.collect()
                    size, resident = (
                        sum(each.stat().st_size for each in folder.iterdir()),
                        psutil.Process().memory_info().rss,
                    )
                    print(
                        f"{done + 1:,} decisions: {resident / 2**20:.0f} MiB, {size / 1e6:.1f} MB of state",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
