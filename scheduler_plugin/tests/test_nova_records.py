"""What the rebalancer reads from a cell's database, which here has Nova's own schema in SQLite."""

import json
import math
import time
import uuid
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy
from nova import context, objects
from nova.db.main import api, models

from nova_loadaware.rebalancing import nova_records

VM = str(uuid.UUID(int=1))


def ago(seconds):
    return datetime.now(UTC).replace(tzinfo=None) - timedelta(seconds=seconds)


@pytest.fixture
def cell(tmp_path):
    """Takes a model and a row, and returns the cell's context."""
    models.BASE.metadata.create_all(engine := sqlalchemy.create_engine(url := f"sqlite:///{tmp_path}/cell"))
    (targeted := context.get_admin_context()).db_connection = api.create_context_manager(url)

    def add(model, **row):
        with engine.begin() as connection:
            connection.execute(model.__table__.insert(), [row])
        return targeted

    return add


@pytest.mark.parametrize(
    ("status", "age_s", "task", "is_under_way", "has_failed"),
    [
        ("completed", 5, None, False, False),
        ("finished", 5, None, False, False),
        ("error", 5, None, False, True),
        ("running", 5000, "migrating", True, False),
        ("running", 5, None, True, False),
        ("running", 5000, None, False, True),
        (None, 5, "migrating", True, False),
    ],
)
def test_a_migration_is_under_way_only_while_nova_works_on_it(
    cell, status, age_s, task, is_under_way, has_failed
):
    targeted = cell(models.Instance, uuid=VM, host="a", task_state=task, updated_at=ago(age_s))
    if status:
        times = {"created_at": ago(9000), "updated_at": ago(age_s)}
        cell(models.Migration, instance_uuid=VM, source_compute="a", status=status, **times)
    [found] = nova_records.migrations(targeted, time.time() - 86400)
    assert (found.source, found.ended == math.inf, bool(found.failure)) == ("a", is_under_way, has_failed)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({}, [(True, False)]),
        ({"locked_by": "owner"}, [(False, False)]),
        ({"task_state": "image_snapshot"}, [(False, False)]),
        ({"vm_state": "error"}, [(False, True)]),
        ({"vm_state": "stopped", "power_state": 4}, []),
        ({"deleted": 1}, []),
    ],
)
def test_which_vms_run_and_are_free_to_move(cell, row, expected):
    targeted = cell(models.Instance, **{"uuid": VM, "vm_state": "active", "power_state": 1} | row)
    assert [(vm.is_free, vm.is_marked_broken) for vm in nova_records.vms(targeted)] == expected


@pytest.mark.parametrize(
    ("service", "numa", "excuse"),
    [
        ({}, {}, ""),
        ({}, {"pcpuset": {0, 1}}, ""),
        ({"disabled": True}, {}, "disabled"),
        ({"forced_down": True}, {}, "down"),
        ({"last_seen_up": ago(900)}, {}, "down"),
        ({}, {"pcpuset": {2, 3}}, "dedicated CPUs or huge pages"),
        (
            {},
            {"mempages": [objects.NUMAPagesTopology(size_kb=2048, total=9)]},
            "dedicated CPUs or huge pages",
        ),
    ],
)
def test_which_hosts_take_part(cell, service, numa, excuse):
    small = [objects.NUMAPagesTopology(size_kb=size, total=total) for size, total in ((4, 999), (2048, 0))]
    node = objects.NUMACell(
        **{"cpuset": {0, 1}, "pcpuset": set(), "pinned_cpus": set(), "mempages": small} | numa
    )
    topology = json.dumps(objects.NUMATopology(cells=[node]).obj_to_primitive())
    numbers = [
        "vcpus",
        "memory_mb",
        "local_gb",
        "vcpus_used",
        "memory_mb_used",
        "local_gb_used",
        "hypervisor_version",
    ]
    numbers += (f"{each}_allocation_ratio" for each in ("cpu", "ram", "disk"))
    about = {
        "hypervisor_type": "QEMU",
        "cpu_info": "",
        "numa_topology": topology,
        **dict.fromkeys(numbers, 1),
    }
    cell(
        models.Service,
        **{"host": "a", "uuid": VM, "binary": "nova-compute", "last_seen_up": ago(1)} | service,
    )
    zone = objects.Aggregate(hosts=["a"], metadata={"availability_zone": "east"})
    [host] = nova_records.hosts(cell(models.ComputeNode, host="a", uuid=VM, **about), [zone])
    assert (host.excused.endswith(excuse), bool(host.excused), host.realm[1]) == (True, bool(excuse), "east")
