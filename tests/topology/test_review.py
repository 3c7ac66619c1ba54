import fake_inventory
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nova import objects
from nova.api.validation.extra_specs import validators
from nova.exception import ValidationError
from nova.scheduler.filters.aggregate_instance_extra_specs import AggregateInstanceExtraSpecsFilter
from nova.scheduler.host_manager import HostState

from weighbridge.campaign.definition import load
from weighbridge.model.names import SCOPE
from weighbridge.topology.review import fits, review, review_campaign

SMALL = {"vcpus": 1, "ram_mb": 256, "disk_gb": 1}
FAST = {"hosts": ["a"], "metadata": {"ssd": "true", "tier": "4", "class": "fast"}}


def declare(specs=None, size=SMALL, aggregates=None, **changes):
    aggregates = {"fast": FAST} if aggregates is None else aggregates
    flavors = {"f": size | {"extra_specs": specs or {}}}
    return fake_inventory.declared(topology_flavors=flavors, topology_aggregates=aggregates, **changes)


def findings(declared):
    return [(each.level, each.cause) for each in review(declared, fits(declared))]


@pytest.mark.parametrize(
    ("specs", "hosts"),
    [
        ({}, "abc"),
        ({f"{SCOPE}ssd": "true"}, "a"),
        ({"ssd": "true"}, "a"),
        ({f"{SCOPE}tier": ">= 4", f"{SCOPE}class": "<or> slow <or> fast"}, "a"),
        ({"hw:cpu_policy": "shared", "loadaware:cpu_cores": "0.5", "mine:owner": "ops"}, "abc"),
    ],
)
def test_a_sound_flavor_has_its_hosts_and_no_finding(specs, hosts):
    assert findings(declared := declare(specs)) == []
    assert fits(declared)["f"].hosts == set(hosts)


@pytest.mark.parametrize(
    ("key", "value", "level", "words"),
    [
        ("owner", "ops", "error", "owner excludes every host"),  # case 11
        (f"{SCOPE}tier", "= 4", "warning", "means at least"),  # case 12, and the next four
        (f"{SCOPE}tier", ">=4", "error", "put a space after the operator"),
        (f"{SCOPE}class", ">= 4", "error", "fails on comparing '>= 4' with 'fast'"),
        (f"{SCOPE}class", "<or>", "error", "fails on comparing '<or>'"),
        (f"{SCOPE}ssd", "True", "error", "letter case counts"),
        (f"{SCOPE}tier", ">= 5", "error", "it asks for tier='>= 5', and aggregates have '4'"),
        (f"{SCOPE}gpu", "true", "error", "no aggregate that holds a host has the key gpu"),
        ("aggregate_instance_extra_spec:ssd", "true", "warning", f"did you mean {SCOPE[:-1]}?"),
        ("hw:cpu_polcy", "shared", "error", "Nova refuses it"),
        ("trait:CUSTOM_FAST", "required", "warning", "only the live cloud"),
        ("loadaware:cpu", "1", "warning", "is not one of cpu_cores"),
    ],
)
def test_a_spec_that_nova_reads_otherwise_is_explained(key, value, level, words):
    ((found, cause),) = findings(declare({key: value}))
    assert found == level
    assert words in cause


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("cpu_allocation_ratio", "is ignored on an aggregate"),
        (f"{SCOPE}ssd", "belongs on the flavor"),
        ("loadaware:cpu_limit", "is not a number from 0 to 1"),
    ],
)
def test_metadata_that_has_no_effect_is_a_warning(key, words):
    ((level, cause),) = findings(declare(aggregates={"x": {"hosts": ["a"], "metadata": {key: "2"}}}))
    assert level == "warning"
    assert words in cause


def test_a_flavor_that_fits_nowhere_names_the_requirement():
    large = SMALL | {"ram_mb": 8192}
    assert findings(declare(size=large)) == [
        ("error", "no host can take the flavor: it needs ram_mb=8192, and the largest host has 4096")
    ]
    assert findings(declare({"ssd": "true"}, large, hosts={"b": {"hardware": {"ram_mb": 8192}}})) == [
        ("error", "no host meets all its requirements: ram_mb=8192 leaves b; ssd=true leaves a")
    ]


def test_facts_that_are_not_gathered_are_only_warnings():
    aggregates = {"fast": {"select": {"ssd": True}, "metadata": {"ssd": True}}}
    found = findings(
        declare({"ssd": "true"}, kind="kolla", hosts={"a": {"hardware": {}}}, aggregates=aggregates)
    )
    assert [level for level, _ in found] == ["warning", "warning"]


def test_a_host_in_two_zones_is_refused_with_both_names():  # case 14
    zones = {name: {"hosts": ["a"], "metadata": {"availability_zone": name[:4]}} for name in ("east", "west")}
    assert findings(declare(aggregates=zones)) == [
        ("error", "a is in the zones east and west, and Nova allows one")
    ]
    assert findings(declare(aggregates={"east": zones["east"], "east-too": zones["east"]})) == []


@pytest.mark.parametrize(("hosts", "random"), [("abc", True), ("abcd", False)])
def test_a_subset_as_large_as_the_eligible_hosts_is_called_random(tmp_path, hosts, random):  # case 3
    (path := tmp_path / "c.yml").write_text(
        "{format: 1, policies: [nova-default, nova-subset3], measured: [{name: w, flavor: f, workload: web}]}"
    )
    found = [each.cause for each in review_campaign(load(path), declare(groups={"computes": list(hosts)}))]
    assert (
        found == ["nova-subset3 places f at random: host_subset_size is 3, and 3 hosts can take it"] * random
    )


KEYS = st.sampled_from(["x", "y"])
AGGREGATES = st.fixed_dictionaries(
    {
        "hosts": st.lists(st.sampled_from("abc"), unique=True),
        "metadata": st.dictionaries(KEYS, st.sampled_from(["1", "2", "1, 3"])),
    }
)
SPECS = st.dictionaries(
    KEYS | KEYS.map(SCOPE.__add__), st.sampled_from(["1", "3", ">= 2", "s!= 1", "<or> 2 <or> 3", "<in> 1"])
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("pqr"), AGGREGATES), SPECS)
def test_the_hosts_are_those_that_the_filter_passes_when_given_the_whole_flavor(aggregates, specs):
    request = objects.RequestSpec(flavor=objects.Flavor(extra_specs=specs))

    def passes(host):
        state = HostState(host, host, None)
        state.aggregates = [
            objects.Aggregate(**each) for each in aggregates.values() if host in each["hosts"]
        ]
        return AggregateInstanceExtraSpecsFilter().host_passes(state, request)

    assert fits(declare(specs, aggregates=aggregates))["f"].hosts == set(filter(passes, "abc"))


def test_an_exclusive_aggregate_keeps_out_a_flavor_without_its_trait():
    trait = {"trait:CUSTOM_WEIGHBRIDGE_SSD": "required"}
    aggregates = {"fast": FAST | {"metadata": FAST["metadata"] | trait}}
    assert fits(declare(aggregates=aggregates))["f"].hosts == set("bc")
    assert findings(admitted := declare({"ssd": "true"} | trait, aggregates=aggregates)) == []
    assert fits(admitted)["f"].hosts == {"a"}
    [(level, cause)] = findings(declare({"tier": "4"}, aggregates=aggregates))
    assert (level, "the exclusive fast leaves b, c" in cause) == ("error", True)


@pytest.mark.parametrize(
    ("region", "zone", "causes"),
    [
        ("Two", "nova", []),
        ("Three", None, ["the inventory has no region Three"]),
        ("Two", "east", ["no host of the zone east in Two can take f"]),
    ],
)
def test_a_campaign_is_held_against_its_region_and_zones(region, zone, causes):
    request = load("quick").measured[0].model_copy(update={"flavor": "f", "zone": zone})
    campaign = load("quick").model_copy(update={"region": region, "neighbours": [], "measured": [request]})
    east = {"hosts": ["a"], "metadata": {"availability_zone": "east"}}
    regions, groups = {"Two": {"hosts": ["other", "c"]}}, {"controllers": ["head", "other"]}
    declared = declare(aggregates={"east": east}, groups=groups, topology_regions=regions)
    assert [each.cause for each in review_campaign(campaign, declared)] == causes


@pytest.mark.parametrize("value", ["required", "1"])
@pytest.mark.parametrize(
    "key",
    ["hw:numa_nodes", "hw:numa_cpus.0", "hw:typo", "trait:CUSTOM_A", "trait1:NONE", "resources:VCPU", "a:b"],
)
def test_a_key_is_refused_exactly_if_novas_own_search_refuses_it(key, value):
    try:
        validators.validate(key, value)
        refused = False
    except ValidationError:
        refused = True
    assert any("Nova refuses it" in cause for _, cause in findings(declare({key: value}))) == refused
