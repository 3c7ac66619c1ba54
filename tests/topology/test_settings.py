"""Settings that cannot work, alone or together."""

import fake_inventory
import pytest

from weighbridge.campaign.definition import load
from weighbridge.errors import InputError
from weighbridge.topology.review import review, review_campaign


def declare(options=None, scrape=None, kind="quick", **changes):
    if scrape:
        kind, changes["kolla_globals"] = "kolla", {"prometheus_scrape_interval": scrape}
    options = {"prometheus_url": "http://localhost:9090"} | (options or {})
    flavors = {"f": {"vcpus": 2, "ram_mb": 512, "disk_gb": 1}}
    return fake_inventory.declared(kind, loadaware_options=options, topology_flavors=flavors, **changes)


def lines(findings):
    return [f"{each.level}: {'.'.join(each.keys)}: {each.cause}" for each in findings]


@pytest.fixture
def campaign(tmp_path):
    def make(policy="minmax", more="", workload="web"):
        (path := tmp_path / "c.yml").write_text(
            f"format: 1\npolicies: [{policy}]\n"
            f"measured: [{{name: w, flavor: f, workload: {workload}, count: 3}}]\n{more}"
        )
        return load(path)

    return make


@pytest.mark.parametrize(
    ("scrape", "level"),
    [*((each, "error") for each in ("90s", "1m30s", "90000ms", "0h2m")), ("1m", "warning"), ("45s", None)],
)
def test_a_rate_window_is_held_against_the_scrapes_in_any_spelling(scrape, level):
    found = list(review(declare({"rate_window": "90"}, scrape), {}))
    assert [(each.level, each.keys[1]) for each in found] == [(level, "rate_window")] * bool(level)


@pytest.mark.parametrize(
    ("declared", "words"),
    [
        (declare({"rate_window": "5"}), "rate_window is 5 s and Prometheus scrapes every 5 s"),
        (declare({"rate_window": "20"}, prometheus_scrape_interval_s=30), "every 30 s"),
        (declare({"max_sample_age": "70"}, "60s"), "warning: loadaware_options.max_sample_age"),
        (
            declare(None, "60s", campaign_loadaware_options={"rate_window": "30"}),
            "error: campaign_loadaware_options.rate_w",
        ),
        (declare({"rate_windw": "60"}), "unknown option 'rate_windw'"),
        (declare({"rate_window": "4m"}), "bad value for rate_window"),
        (declare({"net_mbit_s": "a:1e10"}), "check its unit"),
        (declare({"cpu_query": "up\n"}), "must not hold a newline"),
        (declare({"sample_interval": "600"}), "max_sample_age must be longer"),
        (declare(scheduler_policy="best"), "unknown policy 'best'"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_a_playbook_or_the_plugin_would_find_later_is_found_at_once(declared, words):
    [line] = lines(review(declared, {}))
    assert words in line


@pytest.mark.parametrize(
    ("given", "declared", "words"),
    [
        (
            {"policy": "{name: x, policy: minmax, options: {rate_window: 15}}"},
            declare(None, "15s"),
            "x: rate_w",
        ),
        ({"policy": "{name: x, policy: minmax, options: {max_sample_age: 5}}"}, declare(), "must be longer"),
        ({"policy": "nova-metrics"}, declare(), "a lab's is machine-wide"),
        ({"policy": "nova-metrics"}, declare(None, "15s"), "testbed_cpu_metric is not per-host"),
        ({"more": "region: Two"}, declare(kind="existing"), "clouds.yaml chooses"),
        ({}, declare(kind="existing", project_quota={"cores": 5}), "needs 6 of project_quota's"),
        ({"more": "duration_s: 120000"}, None, "duration_s is in seconds"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_campaign_is_held_against_its_inventory(campaign, given, declared, words):
    [line] = lines(review_campaign(campaign(**given), declared))
    assert words in line


def test_an_arms_impossible_capacity_needs_no_inventory_to_be_refused(campaign):
    with pytest.raises(InputError, match="check its unit"):
        campaign("{name: x, policy: minmax, options: {disk_mbyte_s: '*:5e8'}}")


def test_a_program_that_this_machine_lacks_is_named_unless_other_hosts_make_the_load(campaign, tmp_path):
    (tmp_path / "workloads").mkdir()
    (tmp_path / "workloads/web.YAML").write_text(
        "{format: 1, description: x, parser: locust, outside: no-such x}"
    )
    [line] = lines(review_campaign(campaign()))
    assert "workload web needs no-such" in line
    assert lines(review_campaign(campaign(), declare(None, "15s", groups={"load_generators": ["g"]}))) == []
