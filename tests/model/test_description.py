"""What follows from a sound inventory."""

import os
from dataclasses import asdict
from pathlib import Path

import pytest
from fake_inventory import declared

from weighbridge.cloud import Cloud
from weighbridge.model import kolla
from weighbridge.model.topology import nova_strings, resolve_topology

STATES = {
    "quick": ["ssh/key", "clouds.yaml", "kolla/passwords.yml"],
    "kolla": ["kolla/passwords.yml", "clouds.yaml"],
    "existing": ["clouds.yaml"],
}


@pytest.fixture
def stored(fake_tree, tmp_path, monkeypatch):
    """Puts files in the state folder of a user who is not root."""
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    return lambda files: fake_tree({f"weighbridge/never-built/{name}": text for name, text in files.items()})


@pytest.mark.parametrize("owner", STATES)
@pytest.mark.parametrize("kind", STATES)
def test_a_state_folder_serves_one_kind_of_testbed(stored, owner, kind):
    stored(dict.fromkeys(STATES[owner], "{}"))
    refusals = declared(kind).refusals["identity"]
    assert ["Choose another testbed_name" in each for each in refusals] == [True] * (owner != kind)


@pytest.mark.parametrize(("uid", "is_refused"), [(0, False), (1000, True)])
def test_only_root_may_give_ansible_become_to_all(monkeypatch, uid, is_refused):
    monkeypatch.setattr("weighbridge.model.resolve.state_dir", lambda: Path("/no/such"))
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    assert bool(declared("kolla", ansible_become="yes").refusals["identity"]) == is_refused


@pytest.mark.parametrize(
    ("lasting", "of_campaigns", "in_trials"),
    [(None, None, "600"), (43200, None, "600"), (90, None, "90"), (90, 7, "7")],
)
def test_a_trial_does_not_wait_out_a_long_history(lasting, of_campaigns, in_trials):
    own, theirs = ({"history_window": each} if each else {} for each in (lasting, of_campaigns))
    [region] = declared("kolla", loadaware_options=own, campaign_loadaware_options=theirs).regions.values()
    assert region.options.get("history_window") == (lasting and str(lasting))
    assert region.trial_options["history_window"] == in_trials


@pytest.mark.parametrize(("settings", "port"), [({}, 9091), ({"prometheus_port": "9191"}, 9191)])
def test_prometheus_is_looked_for_where_kolla_puts_it_and_its_password_is_in_no_record(
    stored, settings, port
):
    assert declared("kolla").refusals["logins"]
    clouds = "clouds: {kolla-admin-internal: {auth: {auth_url: 'https://[2001:db8::9]:5000'}}}"
    stored({"kolla/clouds.yaml": clouds, "kolla/passwords.yml": "prometheus_password: sesame"})
    [region] = declared("kolla", kolla_globals=settings).regions.values()
    assert region.record["prometheus_url"] == f"https://[2001:db8::9]:{port}"
    assert (region.login["prometheus_password"], "sesame" in str(region.record)) == ("sesame", False)


def test_a_server_that_only_kolla_groups_names_is_kollas_and_a_load_generator_is_not():
    groups = {"computes": ["a"], "monitors": ["m"], "load_generators": ["g"]}
    testbed = declared("kolla", groups, kolla_groups={"monitoring": ["monitors"], "network": ["compute"]})
    assert testbed.kolla_servers == testbed.regions["RegionOne"].kolla_servers == ["head", "a", "m"]


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("scrape_interval", 15, "needs a duration"),
        ("scrape_interval", "15 s", "needs a duration"),
        ("scrape_interval", "0.5m", "needs a duration"),
        ("scrape_interval", "", "needs a duration"),
        ("libvirt_exporter_interval", "9999ms", "Make it 10s or more"),
        ("openstack_network_exporter_interval", "5s", "Make it 10s or more"),
        ("openstack_exporter_interval", "30s", "Make it 45s or more"),
    ],
)
def test_what_prometheus_would_refuse_is_named(name, value, said):
    [found] = kolla.scrape_mistakes(kolla.CHECKED | {f"prometheus_{name}": value})
    assert (found.keys, said in found.cause) == ((f"prometheus_{name}",), True)


def test_a_labs_record_is_what_a_campaign_reads():
    [region] = declared(topology_zones={"east": {"hosts": ["b"]}}).regions.values()
    cloud = Cloud(**region.record, versions={})
    assert [(each.zone, each.cell) for each in cloud.computes.values()][:2] == [
        ("nova", "cell1"),
        ("east", "cell1"),
    ]


@pytest.mark.parametrize(
    ("named", "networks"),
    [
        ({}, ["weighbridge-private", "weighbridge"]),
        ({"network": "in", "floating_network": "out"}, ["in", "out"]),
    ],
)
def test_floating_ips_come_from_the_kits_networks_unless_others_are_named(named, networks):
    testbed = declared("kolla", guest_access={"via": "floating", "allowed_from": ["10.0.0.0/24"]} | named)
    [region] = testbed.regions.values()
    assert ([region.record["network"], region.record["floating_network"]], testbed.findings) == (networks, [])


def test_yaml_values_become_the_text_that_nova_compares():
    assert nova_strings({"ssd": True, "tier": 1, "name": "True"}) == {
        "ssd": "true",
        "tier": "1",
        "name": "True",
    }


def test_an_exclusive_aggregate_costs_its_flavors_no_other_host():
    aggregates = {
        "kept": {"hosts": ["a"], "metadata": {"ssd": True, "loadaware:shadow": True}, "exclusive": True},
        "open": {"hosts": ["b"], "metadata": {"ssd": True}},
        "slow": {"hosts": ["c"], "metadata": {"ssd": "True"}},
    }
    flavors = {"fast": {"extra_specs": {"aggregate_instance_extra_specs:ssd": True}}, "plain": {}}
    found = asdict(resolve_topology(aggregates, {}, flavors, {}))
    [trait] = found["traits"]["a"]
    assert found["traits"] == {"a": [trait], "b": [trait]}
    assert [name for name, each in found["aggregates"].items() if f"trait:{trait}" in each["metadata"]] == [
        "kept"
    ]
    assert [name for name, each in found["flavors"].items() if f"trait:{trait}" in each["extra_specs"]] == [
        "fast"
    ]


def test_a_selection_leaves_a_host_undecided_only_if_its_missing_fact_matters():
    facts = {"a": {"ssd": True, "ram_mb": 64}, "b": {"ssd": True}, "c": {"ssd": False}, "d": {"ram_mb": 63}}
    found = resolve_topology({"x": {"select": {"ssd": True, "min_ram_mb": 64}}}, {}, {}, facts).aggregates[
        "x"
    ]
    assert (found.hosts, found.undecided) == (["a"], ["b"])
