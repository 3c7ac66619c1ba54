"""Times one plan for 1,000 hosts and 20,000 VMs, from Nova's records and the roster. The target is 5 s.

Nova's databases are SQLite files here, and its filters and Placement, which a plan asks about a few VMs, are
left out.
"""

import sys
import tempfile
import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import sqlalchemy
from nova import config, context, objects
from nova.db.main import models

from nova_loadaware.arithmetic.roster import Reading, key
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.rebalancing import nova_records
from nova_loadaware.rebalancing.planner import MEMORY_S
from nova_loadaware.rebalancing.proposal import propose
from nova_loadaware.rebalancing.view import Host, View, Vm
from nova_loadaware.samples import Batch, Sample

HOSTS, VMS, MIGRATIONS = 1000, 20_000, 3500  # a week's, at half the budget
DRAW = np.random.default_rng(0)
NAMES = [f"compute{n}" for n in range(HOSTS)]
IDS = [str(uuid.UUID(int=n + 1)) for n in range(VMS)]
HOST_OF = [NAMES[row] for row in DRAW.integers(HOSTS, size=VMS)]


class MadeUp:
    """The telemetry, and a Nova that allows everything."""

    name, most_readings, oldest = "Made-up telemetry", 6, -np.inf
    level = DRAW.lognormal(0, 0.8, (VMS, 5)) * [0.8, 4096, 8, 20, 100]

    def fetch(self, after: float, until: float, step: int) -> Batch:
        return Batch([Sample(name, until, 0.5, 0.5, disk_busy=0.1, net_link=0.1) for name in NAMES])

    def read(self, at: int) -> Reading:
        vms, hosts, watched = (np.array(list(map(key, each))) for each in (IDS, HOST_OF, NAMES))
        served, size = self.level * DRAW.uniform(0.5, 1.5, (VMS, 1)), np.tile([4, 8192], (VMS, 1))
        return Reading(vms, hosts, np.zeros((VMS, 3), int), size, served, served < 0, watched)

    def first_allowed(self, vm: Vm, source: Host, targets: Sequence[Host]) -> Host:
        return targets[0]


def fill(url: str) -> None:
    engine, now = sqlalchemy.create_engine(url), datetime.now(UTC).replace(tzinfo=None)
    models.BASE.metadata.create_all(engine)
    used = dict.fromkeys(["vcpus_used", "memory_mb_used", "local_gb_used", "local_gb"], 0)
    node = {
        "vcpus": 32,
        "memory_mb": 262144,
        "hypervisor_type": "QEMU",
        "hypervisor_version": 1,
        "cpu_info": "",
    }
    node |= used | dict.fromkeys(["cpu_allocation_ratio", "ram_allocation_ratio", "disk_allocation_ratio"], 1)
    vm = {"vcpus": 4, "memory_mb": 8192, "vm_state": "active", "power_state": 1}
    moved = {"status": "completed", "migration_type": "live-migration", "source_compute": NAMES[0]}
    ends = [now - timedelta(seconds=MEMORY_S * (n + 1) / MIGRATIONS) for n in range(MIGRATIONS)]
    named = list(zip(NAMES, IDS, strict=False))
    tables = {
        models.Service: [
            {"host": h, "uuid": i, "binary": "nova-compute", "last_seen_up": now} for h, i in named
        ],
        models.ComputeNode: [node | {"host": h, "uuid": i, "hypervisor_hostname": h} for h, i in named],
        models.Instance: [vm | {"uuid": i, "host": h} for i, h in zip(IDS, HOST_OF, strict=True)],
        models.Migration: [
            moved | {"instance_uuid": i, "created_at": at, "updated_at": at}
            for i, at in zip(IDS, ends, strict=False)
        ],
    }
    with engine.begin() as connection:
        for model, rows in tables.items():
            connection.execute(model.__table__.insert(), rows)


def main() -> None:
    made_up: Any = MadeUp()
    settings = Settings(disk_mbyte_s={"*": 400}, net_mbit_s={"*": 1000})
    (monitor := Monitor(made_up, settings)).refresh()
    (guests := Guests(made_up, settings)).refresh(time.time())
    with tempfile.TemporaryDirectory() as folder:
        fill(url := f"sqlite:///{folder}/cell.sqlite")
        config.CONF.set_override("connection", url, "database")
        config.parse_args(sys.argv[:1], default_config_files=[], init_rpc=False)
        objects.register_all()
        cell, now, started = context.get_admin_context(), time.time(), time.perf_counter()
        hosts, vms = list(nova_records.hosts(cell, [])), list(nova_records.vms(cell))
        view = View(hosts, vms, list(nova_records.migrations(cell, now - MEMORY_S)))
        read = time.perf_counter()
        planned = propose(made_up, view, monitor, guests, now)
        ended = time.perf_counter()
    print(
        f"{len(planned.moves)} moves for {len(hosts):,} hosts and {len(vms):,} VMs in {ended - started:.2f} s"
    )
    print(f"Reading Nova's records took {read - started:.2f} s, and planning {ended - read:.2f} s")


if __name__ == "__main__":
    main()
