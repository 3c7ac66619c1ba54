"""What only a real scheduler shows of headroom: forked workers, Placement, and the commands around it."""

import json
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(scope="module", autouse=True)
def _three_workers(add_scheduler_settings, lab):
    add_scheduler_settings("[scheduler]\nworkers = 3\n")
    lab.set_policy("headroom")


def test_case_2_a_burst_through_three_workers_is_spread(place, scheduler_log, on, wait_until_idle):
    wait_until_idle()
    with ThreadPoolExecutor(12) as pool:
        vms = list(pool.map(lambda _: place(), range(12)))
    assert [vm.fault for vm in vms] == [None] * 12
    assert max(Counter(vm.host for vm in vms).values()) <= 5
    assert [line for vm in vms for line in scheduler_log(vm).splitlines() if "Load ignored" in line] == []
    pattern = "Load weighed for instance (" + "|".join(vm.id for vm in vms) + ")"
    lines = on("controller").check_output("journalctl -u nova-scheduler -o json --grep %s", pattern)
    assert (
        len({re.search(r" (\d+) INFO ", json.loads(line)["MESSAGE"])[1] for line in lines.splitlines()}) > 1
    )


def test_explain_agrees_with_nova_and_names_a_host_that_was_filtered_out(place, weighbridge):
    vm = place("ssd.large")
    done = weighbridge("explain", vm.id, "--json")
    assert done.returncode == 0, done.stderr
    explanation = json.loads(done.stdout)
    assert explanation["best"] == explanation["placed_on"] == vm.host
    assert explanation["not_offered"] == ["compute3"]
    for candidate in explanation["candidates"]:
        assert 0 <= candidate["age_s"] < 30
        assert candidate["points"]["HeadroomWeigher"] > candidate["points"]["RAMWeigher"] > 0


def test_explain_names_a_vm_that_nova_does_not_have(weighbridge):
    done = weighbridge("explain", ".*")
    assert done.returncode == 2
    assert "no VM with the name or UUID '.*'" in done.stderr


def test_case_13_an_exclusive_aggregate_takes_only_flavors_that_ask_for_it(cloud, place):
    connection, trait = cloud.connect(), "CUSTOM_DATABASE"
    nova = connection.compute
    assert place(host="compute1").fault is None  # in fast-io, with no specs

    provider = connection.placement.find_resource_provider("compute1")
    connection.placement.create_trait(trait)
    held = connection.placement.get_resource_provider_trait(provider)
    connection.placement.set_resource_provider_trait(held, traits=[*held.traits, trait])
    aggregate = nova.create_aggregate(name="exclusive")
    flavor = nova.create_flavor(name="exclusive", vcpus=1, ram=256, disk=1)
    try:
        nova.create_flavor_extra_specs(flavor, {f"trait:{trait}": "required"})
        nova.set_aggregate_metadata(aggregate, {f"trait:{trait}": "required"})
        nova.add_host_to_aggregate(aggregate, "compute1")
        assert "No valid host" in place(host="compute1").fault
        assert place("exclusive").host == "compute1"
    finally:
        nova.delete_flavor(flavor)
        for host in nova.get_aggregate(aggregate).hosts:
            nova.remove_host_from_aggregate(aggregate, host)
        nova.delete_aggregate(aggregate)
        now = connection.placement.get_resource_provider_trait(provider)
        connection.placement.set_resource_provider_trait(now, traits=sorted({*now.traits} - {trait}))
