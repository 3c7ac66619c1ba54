"""Replay, given the samples that the live scheduler had, picks the hosts that it picked."""

import math
import random
import re
import time
from collections import Counter

import pandas as pd
import pytest

from nova_loadaware.prometheus import PrometheusSource
from weighbridge import scenario
from weighbridge.importers.nova_inventory import read_hosts
from weighbridge.replay.engine import Observed, follow

pytestmark = pytest.mark.long

BEFORE_RESTART, REQUESTS, MOST_RUNNING = 4, 30, 7
HINTED = {"loadaware:cpu_cores": "0.2", "loadaware:net_mbit_s": "3"}


@pytest.fixture(scope="module")
def flavors(cloud):
    nova = cloud.connect().compute
    hinted = nova.create_flavor(name="hinted", vcpus=1, ram=384, disk=1)
    nova.create_flavor_extra_specs(hinted, HINTED)
    yield [
        nova.find_flavor(name, get_extra_specs=True) for name in ("small", "database", "ssd.large", "hinted")
    ]
    nova.delete_flavor(hinted)


def measured_disk(nova):
    """The one input that replay does not model: Nova weighs the smaller of allocated and measured space."""
    hypervisors = nova.get("/os-hypervisors/detail", microversion="2.87").json()["hypervisors"]
    return {
        each["service"]["host"]: {
            "free_disk_mb": 1024 * min(each["free_disk_gb"], each["disk_available_least"])
        }
        for each in hypervisors
    }


def scenario_of(cloud, requests):
    hosts, aggregates = read_hosts(cloud.connect(), Counter())
    for column in ("cpu_cores", "disk_iops", "disk_mbyte_s", "net_mbit_s"):
        hosts[column] = [getattr(cloud.computes[host], column) for host in hosts["host"]]
    frame = pd.DataFrame(requests)
    unused = pd.DataFrame({"vm": frame["vm"], "time_s": 0, **dict.fromkeys(scenario.RESOURCES, 0)})
    return scenario.build("live", hosts, frame, unused, scenario.About(aggregates=aggregates))


@pytest.mark.parametrize("policy", ["nova-default", "minmax", "headroom"])
def test_replay_picks_what_nova_picked(
    policy, cloud, lab, on, use_policy, place, flavors, scheduler_log, telemetry
):
    use_policy(policy)
    nova, draw, started_at = cloud.connect().compute, random.Random(1), time.time()
    requests, running, observed = [], [], {}
    for number in range(BEFORE_RESTART + REQUESTS):
        if number == BEFORE_RESTART:
            on("controller").check_output("systemctl restart nova-scheduler")
            lab.running_settings()
        if len(running) == MOST_RUNNING:
            leaving = running.pop(draw.randrange(MOST_RUNNING))
            nova.delete_server(leaving["vm"])
            nova.wait_for_delete(nova.get_server(leaving["vm"]), interval=0.5)
            leaving["lifetime_s"] = time.time() - started_at - leaving["arrival_s"]
            time.sleep(2 * telemetry.settings.refresh_interval)  # for the plugin to read Placement
        flavor, disk = draw.choice(flavors), measured_disk(nova)
        vm = place(flavor.name)
        assert vm.fault is None
        moment = re.search(r"Load weighed .* snapshot=(\d+) now=([\d.]+)", scheduler_log(vm))
        snapshot, now = (int(moment[1]), float(moment[2])) if moment else (None, None)
        observed[vm.id] = Observed(vm.host, snapshot, now, build_s=0, host_states=disk)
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
    assert [(each, observed[each.vm]) for each in decisions if observed[each.vm].host not in each.best] == []
    assert [each.warnings for each in decisions if each.warnings] == []
    # A match means little if most requests were ties, or all went one way.
    assert sum(len(each.best) == 1 for each in decisions) >= REQUESTS
    assert len({seen.host for seen in observed.values()}) == len(cloud.computes)
