import json
import re

import jsonschema
import pytest
import yaml

from weighbridge import campaign
from weighbridge.campaign.definition import CampaignFile
from weighbridge.errors import InputError
from weighbridge.workloads.files import BENCHMARKS

SCHEMA = BENCHMARKS / "campaign.schema.json"
QUICK = (BENCHMARKS / "quick.yml").read_text()


def test_quick():
    quick = campaign.load("quick")
    assert (quick.name, quick.repetitions) == ("quick", 6)
    assert quick.arms == ["nova-default", "minmax", "headroom"]
    assert [vm.workload for vm in quick.requests] == ["idle", "cpu", "disk", "network", "database", "web"]
    assert set(quick.workloads) == {"idle", "cpu", "disk", "network", "database", "web"}


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "quick.yml").write_text(QUICK, encoding="utf-8-sig", newline="\r\n")
    assert campaign.load(tmp_path / "quick.yml") == campaign.load("quick")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed:", "sede:", "sede: unknown key"),
        ("flavor: web", "flavor: web, host: a", "measured.1.host: unknown key"),
        ("format: 1", "format: 2", "format: 2 is newer than"),
        ("minmax,", "maxmin,", "policies.1: unknown policy 'maxmin'"),
        ("minmax,", "nova-default,", "policies: 'nova-default' is given 2 times"),
        ("name: web", "name: database", "name: 'database' is given 2 times"),
        ("duration_s: 10", "duration_s: 0", "duration_s: Input should be greater"),
        ("workload: web", "workload: wob", "measured.1.workload: no workload is named 'wob'; there are cpu"),
        ("workload: web", "workload: cpu", "measured.1.workload: 'cpu' has no parser"),
        (
            "minmax,",
            "{name: a, policy: minmax, options: {shadwo: true}},",
            "policies.1: unknown option 'shadwo'",
        ),
        (
            "minmax,",
            "{name: a, policy: minmax, options: {cpu_limit: 2}},",
            "policies.1: bad value for cpu_limit",
        ),
        (
            "minmax,",
            "{name: a, policy: minmax, options: {prometheus_password: x}},",
            "policies.1: prometheus_pas",
        ),
        ("order: shuffled", "pattern: poisson", "arrival: give mean_gap_s"),
        ("seed: 1", "learn_hints: true", "learn_hints: hints are written only to vm_types"),
        ("workload: web", "workload: unixbench", "measured.1.workload: UnixBench follows"),
        (QUICK, "", "expected keys and values"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_names_file_key_and_cause(tmp_path, old, new, message):
    path = tmp_path / "mine.yml"
    path.write_text(QUICK.replace(old, new))
    with pytest.raises(InputError, match=re.escape(f"{path}: {message}")):
        campaign.load(path)


def test_an_unknown_campaign_lists_the_known():
    with pytest.raises(InputError, match=r"quack: no such file.*quick"):
        campaign.load("quack")


@pytest.mark.parametrize(
    ("load", "message"),
    [
        ("outside: client --password=$PASSWORD", "outside: '--password=$PASSWORD' may use only"),
        ("outside: client 'open", "outside: No closing quotation"),
        ("outside: a\ninside: b", "give the load as either"),
    ],
)
def test_a_users_own_workload_comes_first_and_is_checked(tmp_path, load, message):
    (tmp_path / "mine.yml").write_text(QUICK)
    (tmp_path / "workloads").mkdir()
    (tmp_path / "workloads" / "cpu.yml").write_text(f"format: 1\ndescription: mine\n{load}")
    with pytest.raises(InputError, match=re.escape(f"cpu.yml: {message}")):
        campaign.load(tmp_path / "mine.yml")


@pytest.mark.parametrize("path", sorted(BENCHMARKS.glob("*.yml")), ids=lambda path: path.stem)
def test_every_shipped_campaign_loads_and_fits_the_published_schema(path):
    assert campaign.load(path.stem).policies[0].policy == "nova-default"
    jsonschema.validate(yaml.safe_load(path.read_text()), json.loads(SCHEMA.read_text()))


def test_the_published_schema_is_current():
    assert json.loads(SCHEMA.read_text()) == CampaignFile.model_json_schema(), "run scripts/generate"
