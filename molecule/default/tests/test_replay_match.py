"""Replay, given the samples that the live scheduler had, picks the hosts that it picked."""

import math
import random
import re
import time
from collections import Counter
from functools import partial

import pandas as pd
import pytest

from nova_loadaware.prometheus import PrometheusSource
from weighbridge import scenario
from weighbridge.importers.nova_inventory import read_hosts
from weighbridge.replay.engine import Observed, follow

pytestmark = pytest.mark.long

BEFORE_RESTART, REQUESTS, MOST_RUNNING, LEAVING = 4, 30, 8, 4
LAST_CANDIDATES = "journalctl -u nova-scheduler -o cat --since -1min | grep -F '] Filtered [' | tail -n 1"
BOOKED = """
import glob, sqlite3
for ledger in glob.glob("/var/lib/nova/loadaware/ledger-*.sqlite"):
    print(*sqlite3.connect(ledger).execute("SELECT instance FROM vms"))
"""
HINTED = {"loadaware:cpu_cores": "0.2", "loadaware:net_mbit_s": "3"}


@pytest.fixture(scope="module")
def flavors(cloud):
    nova = cloud.connect().compute
    if leftover := nova.find_flavor("hinted"):
        nova.delete_flavor(leftover)
    hinted = nova.create_flavor(name="hinted", vcpus=1, ram=384, disk=1)
    nova.create_flavor_extra_specs(hinted, HINTED)
    yield [
        nova.find_flavor(name, get_extra_specs=True) for name in ("small", "database", "ssd.large", "hinted")
    ]
    nova.delete_flavor(hinted)


@pytest.fixture(scope="module", autouse=True)
def _debug_log(add_scheduler_settings):
    add_scheduler_settings("[DEFAULT]\ndebug = true\n")


def reported(log):
    """The two inputs that follow a compute's own timer, and not the requests: measured disk, and builds."""
    return {
        host: {"free_disk_mb": int(disk), "num_io_ops": int(builds)}
        for host, disk, builds in re.findall(r"\((\w+), \w+\) ram: \d+MB disk: (\d+)MB io_ops: (\d+)", log)
    }


def has_forgotten(controller, requests):
    booked = controller.check_output("runuser -u nova -- python3 -c %s", BOOKED)
    return not any(each["vm"] in booked for each in requests)


def scenario_of(cloud, requests):
    hosts, aggregates = read_hosts(cloud.connect(), Counter())
    for column in ("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s"):
        hosts[column] = [getattr(cloud.computes[host], column) for host in hosts["host"]]
    frame = pd.DataFrame(requests)
    unused = pd.DataFrame({"vm": frame["vm"], "time_s": 0, **dict.fromkeys(scenario.RESOURCES, 0)})
    return scenario.build("live", hosts, frame, unused, scenario.About(aggregates=aggregates))


@pytest.mark.parametrize("policy", ["nova-default", "minmax", "headroom"])
def test_replay_picks_what_nova_picked(
    policy, cloud, lab, on, place, flavors, scheduler_log, telemetry, weighbridge, wait_until
):
    # Replay reads each step afterwards, so the scheduler must not read one while a slow scrape is under way.
    lab.set_policy(policy, {"sample_delay": "5"})
    nova, draw, started_at = cloud.connect().compute, random.Random(1), time.time()
    requests, running, observed = [], [], {}
    for number in range(BEFORE_RESTART + REQUESTS):
        if number == BEFORE_RESTART:
            on("controller").check_output("systemctl restart nova-scheduler")
            lab.running_settings()
        if len(running) == MOST_RUNNING:
            leaving = [running.pop(draw.randrange(len(running))) for _ in range(LEAVING)]
            servers = [nova.get_server(each["vm"]) for each in leaving]
            for server in servers:
                nova.delete_server(server)
            for each, server in zip(leaving, servers, strict=True):
                nova.wait_for_delete(server, interval=0.5)
                each["lifetime_s"] = time.time() - started_at - each["arrival_s"]
            time.sleep(2 * telemetry.settings.refresh_interval)  # so that replay reads Placement meanwhile
            if policy == "headroom":  # the others keep no ledger
                wait_until(partial(has_forgotten, on("controller"), leaving), "the plugin had read Placement")
        flavor = draw.choice(flavors)
        vm = place(flavor.name)
        assert vm.fault is None
        moment = re.search(r"Load weighed .* snapshot=(\d+) now=([\d.]+)", scheduler_log(vm))
        states = reported(on("controller").check_output(LAST_CANDIDATES))
        assert vm.host in states
        snapshot, now = (int(moment[1]), float(moment[2])) if moment else (None, None)
        observed[vm.id] = Observed(vm.host, snapshot, now, build_s=0, host_states=states)
        requests.append(
            {
                "vm": vm.id,
                "arrival_s": vm.requested_at - started_at,
                "lifetime_s": math.inf,
                "vcpus": flavor.vcpus,
                "ram_mb": flavor.ram,
                "disk_gb": flavor.disk,
                "extra_specs": flavor.extra_specs,
            }
        )
        running.append(requests[-1])

    settings = telemetry.settings
    decisions = follow(
        scenario_of(cloud, requests),
        policy,
        observed,
        source=PrometheusSource(settings),
        settings=settings,
        started_at=started_at,
    )
    misses = [
        f"request {number}: {each} {observed[each.vm]}\n{weighbridge('explain', each.vm).stdout}"
        for number, each in enumerate(decisions)
        if observed[each.vm].host not in each.best
    ]
    assert not misses, "\n".join(misses)
    assert [each.warnings for each in decisions if each.warnings] == []
    # A match means little if most requests were ties, or all went one way.
    assert sum(len(each.best) == 1 for each in decisions) >= REQUESTS
    # minmax may never choose the smallest host.
    assert len({seen.host for seen in observed.values()}) >= len(cloud.computes) - (policy == "minmax")
