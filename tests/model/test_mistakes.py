import re

import pytest
from fake_inventory import ACCESS, CAPACITY, SIZE, USUAL, declared
from hypothesis import given, settings
from hypothesis import strategies as st

from weighbridge.model.inventory import OF_A_HOST, Variables


def said(testbed):
    return list(map(str, testbed.findings))


def capacity(value):
    return {"hosts": {"a": {"capacity": value}}}


def flavor(value):
    return {"topology_flavors": {"f": value}}


def aggregate(**keys):
    return {"topology_aggregates": {"x": keys}}


@pytest.mark.parametrize("kind", USUAL)
def test_a_flavor_may_have_all_that_nova_allows(kind):
    more = {
        "ephemeral_gb": 1,
        "swap_mb": 0,
        "id": 7,
        "description": "x",
        "is_public": False,
        "extra_specs": None,
    }
    assert said(declared(kind, **flavor({"vcpus": "2", "ram_mb": 1, "disk_gb": 0} | more))) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weighbridge_format": 2, "groups": {"controllers": []}}, "weighbridge_format: is 2"),
        ({"testbed_name": "../x"}, "testbed_name is '../x'; it must be"),
        ({"testbed_cloud": "Kolla"}, "testbed_cloud: is 'Kolla'; choose from quick, kolla, existing"),
        ({"testbed_guest_subnet": "10.0.0.0/8"}, "testbed_guest_subnet: overlaps testbed_management_subnet"),
        ({"testbed_guests": "lxc"}, "choose from auto, kvm, container, emulated"),
        ({"testbed_cpu_metric": "per_host"}, "choose from per-host"),
        ({"groups": {"controllers": []}}, "controllers must hold one host, not 0"),
        ({"groups": {"controllers": ["a"]}}, "a: is both controller and compute"),
        ({"groups": {"controllers": ["../x"]}}, "../x: a name is"),
        (capacity("big"), "a.capacity: must be a mapping"),
        (capacity(CAPACITY | {"vcpus": 1.5}), "a.capacity.vcpus: must be a whole number above 0, not 1.5"),
        (capacity(CAPACITY | {"cpu_cores": "0,5"}), "cpu_cores: must be a number above 0, not '0,5'"),
        (capacity(CAPACITY | {"disk_iops": 0}), "disk_iops: must be a number above 0"),
        (capacity(CAPACITY | {"iops": 5}), "a.capacity.iops: unknown key"),
        ({"hosts": {"a": {"hardware": {"ssd": "yes"}}}}, "a.hardware.ssd: must be true or false"),
        ({"hosts": {"a": {"ansible_host": "10.9.0.5"}}}, "not a host address in 10.1.0.0/24"),
        ({"hosts": {"a": {"ansible_host": "example"}}}, "not a host address in 10.1.0.0/24"),
        ({"hosts": {"a": {"ansible_host": "10.1.0.1"}}}, "taken by this machine"),
        ({"hosts": {"a": {"ansible_host": "10.1.0.10"}}}, "a.ansible_host: 10.1.0.10 is taken by head"),
        ({"testbed_guest_subnet": "10.2.0.1/24"}, "testbed_guest_subnet: must be like"),
        ({"testbed_guest_subnet": None}, "testbed_guest_subnet: is missing"),
        ({"testbed_guest_pool": {"start": "10.2.0.9"}}, "needs a start and a later"),
        (flavor({"vcpus": 1, "ram_mb": 1}), "topology_flavors.f: disk_gb is missing"),
        (flavor(SIZE | {"extra_specs": "ssd"}), "extra_specs: must be a mapping"),
        (flavor(SIZE | {"ram_mb": 0}), "ram_mb: must be a whole number from 1 up"),
        (flavor(SIZE | {"swap_mb": "2G"}), "swap_mb: must be a whole number from 0 up"),
        (aggregate(hosts=["z"]), "topology_aggregates.x: z is not a compute"),
        (aggregate(hosts="a"), "x.hosts: must be a list"),
        (aggregate(hosts=[], select={}), "give hosts or select, not both"),
        (aggregate(select={"ram_mb": 1}), "x.select.ram_mb: unknown key"),
        (aggregate(hosts=["a"], exclusive=True), "has no metadata that a flavor could"),
        (aggregate(hosts=["a"], exclusive="yes"), "exclusive: must be true or false"),
        (aggregate(hosts=["a"], exclusive=True, metadata=5), "metadata: must be a mapping"),
        (aggregate(hosts=[]) | {"topology_zones": {"x": {"hosts": []}}}, "an aggregate has that name too"),
        ({"topology_zones": {"a:b": {"hosts": []}}}, "Nova reads a colon"),
        ({"topology_images": {"x": {"file": "x.qcow2"}}}, "x.file: must be a full path"),
        ({"topology_images": {"weighbridge": {"file": "/x"}}}, "that name is for the kit's own"),
        ({"topology_networks": {"x": {"subnet": "10.1.0.0/24"}}}, "topology_networks.x: vlan is missing"),
        ({"topology_networks": {"x": {"subnet": "10.1.0.1/24", "vlan": 7}}}, "x.subnet: must be like"),
        ({"topology_networks": {"x": {"subnet": "10.1.0.0/24", "vlan": 4095}}}, "from 1 to 4094"),
    ],
)
def test_a_mistake_is_named_once(change, message):
    [line] = said(declared(**change))
    assert message in line


def test_a_real_machine_may_be_controller_and_compute_but_not_keep_an_examples_address():
    [found] = declared("kolla", {"controllers": ["a"]}, {"a": {"ansible_host": "192.0.2.11"}}).findings
    assert (found.level, found.keys) == ("warning", ("a", "ansible_host"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"guest_access": None}, "guest_access: needs via, one of provider, floating, jump"),
        ({"guest_access": {"via": "provider"}}, "guest_access: allowed_from is missing"),
        ({"guest_access": ACCESS | {"allowed_from": "10.0.0.0/24"}}, "must be a list of networks"),
        ({"guest_access": ACCESS | {"allowed_from": ["10.0.0.1/24"]}}, "must be a list of networks"),
        ({"guest_access": ACCESS | {"jump_host": "a"}}, "jump_host: unknown key"),
        ({"guest_access": ACCESS | {"via": "floating", "network": "n"}}, "floating_network is missing"),
        ({"guest_access": ACCESS | {"via": "floating", "floating_network": "n"}}, ": network is missing"),
        ({"guest_access": ACCESS | {"via": "jump", "jump_host": "gate"}}, "gate is not in the inventory"),
        ({"guest_access": ACCESS | {"via": "jump", "jump_host": "a"}}, "load_generators needs a host"),
        ({"groups": {"load_generators": ["a"]}}, "a: is both load generator and compute"),
        ({"kolla_groups": ["a"]}, "kolla_groups: must be a mapping"),
        ({"kolla_groups": {"network": "a"}}, "network: must be a list of groups, not 'a'"),
        ({"kolla_groups": {"network": ["computes", "compute", "b"]}}, "has no group 'b'"),
        ({"kolla_settings_dir": "/no/such"}, "is not a folder"),
        ({"testbed_cloud": "existing"}, "guest_access: network is missing"),
        ({"testbed_cloud": "existing"}, "prometheus_url is missing"),
        ({"testbed_cloud": "existing"} | aggregate(hosts=[]), "existing cloud's aggregates, and makes none"),
    ],
)
def test_a_mistake_about_a_real_cloud_is_named(change, message):
    assert message in "\n".join(said(declared("kolla", **change)))


def test_a_wrong_flavor_spoils_nothing_that_down_or_a_policy_needs():
    refusals = declared(**flavor("big")).refusals
    assert [part for part, lines in refusals.items() if lines] == ["rest"]


WORDS = st.sampled_from(
    re.findall(
        r"\S+",
        """a head hosts select metadata exclusive via jump jump_host file subnet start end RegionOne cell1 ssd
        kolla_globals prometheus_scrape_interval history_window min_ram_mb vcpus 10.2.0.0/24 10.2.0.9""",
    )
)
VALUES = st.recursive(
    WORDS | st.none() | st.booleans() | st.integers(-1, 3) | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.sampled_from(list(USUAL)), st.sampled_from([*vars(Variables()), *OF_A_HOST]), VALUES)
def test_any_value_gives_a_description_whose_findings_have_keys(kind, name, value):
    testbed = declared(kind, hosts={"a": {name: value}}, **{name: value})
    assert all(each.keys for each in testbed.findings)
    assert testbed.regions or testbed.refusals["identity"]
