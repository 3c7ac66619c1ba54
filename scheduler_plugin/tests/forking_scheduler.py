"""Starts as nova-scheduler does, with Nova's launcher and weighers but no RPC or database.

Arguments: a folder for each worker's findings, then Nova's own.
"""

from nova import monkey_patch

if hasattr(monkey_patch, "patch"):  # Nova 31 patches as it is imported
    monkey_patch.patch(backend="threading")

import json
import os
import subprocess
import sys
import time
import uuid
from pathlib import Path

import webob.dec  # noqa: F401  (Nova 31 uses it without importing it)

# isort: split
import nova.conf
import nova.service
from nova import objects
from nova.scheduler import weights
from nova.scheduler.host_manager import HostState
from oslo_service import service

from nova_loadaware.scheduling import runtime
from nova_loadaware.weighers import CpuLoadWeigher, HeadroomWeigher


def threads():
    return len(sys._current_frames())


def threads_in_a_subprocess():
    return int(subprocess.check_output(["true"], preexec_fn=lambda: os.write(1, b"%d" % threads())))


def threads_in_a_fork():
    if (pid := os.fork()) == 0:
        os._exit(threads())
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


class Scheduler(service.Service):
    def __init__(self):
        super().__init__()
        self.weighers = [CpuLoadWeigher(), HeadroomWeigher()]
        self.monitor = runtime.current().monitor
        self.first_snapshot = self.monitor.snapshot
        self.findings = {
            "hosts_at_birth": sorted(self.first_snapshot.hosts),
            "threads_in_parent": threads(),
            "threads_in_parents_subprocess": threads_in_a_subprocess(),
        }

    def start(self):
        # With no socket to watch, eventlet notices SIGTERM only when a timer wakes it.
        self.tg.add_timer_args(0.1, lambda: None)
        deadline = time.monotonic() + 30
        while self.monitor.snapshot.time == self.first_snapshot.time and time.monotonic() < deadline:
            time.sleep(0.05)
        refreshed = self.monitor.snapshot.time > self.first_snapshot.time
        hosts = [HostState(name, name, None) for name in "ba"]
        for host in hosts:
            host.uuid, host.vcpus_total, host.total_usable_ram_mb = host.host, 8, 8192
        spec = objects.RequestSpec(
            instance_uuid=str(uuid.uuid4()), flavor=objects.Flavor(vcpus=1, memory_mb=512)
        )
        ranked = weights.HostWeightHandler().get_weighed_objects(self.weighers, hosts, spec)
        record = runtime.current().records.latest(spec.instance_uuid)
        self.findings |= {
            "refreshed_before_any_request": refreshed,
            "ranking": [host.obj.host for host in ranked],
            "recorded": "points.headroom" in record.arrays,
            "threads_in_workers_subprocess": threads_in_a_subprocess(),
            "threads_in_workers_fork": threads_in_a_fork(),
        }
        draft = Path(sys.argv[1], str(os.getpid()))
        draft.write_text(json.dumps(self.findings))
        draft.rename(draft.with_suffix(".json"))


if __name__ == "__main__":
    objects.register_all()
    nova.conf.CONF(sys.argv[2:], default_config_files=[], default_config_dirs=[])
    nova.service.serve(Scheduler(), workers=nova.conf.CONF.scheduler.workers)
    nova.service.wait()
