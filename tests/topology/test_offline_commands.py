"""Through real Ansible, with no host contacted."""

import json
import shutil
import subprocess

import pytest
from fake_inventory import FakeInventory
from openstack.compute.v2.aggregate import Aggregate
from openstack.compute.v2.flavor import Flavor
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.cli.check import approve, check_all
from weighbridge.errors import InputError
from weighbridge.model.resolve import resolve
from weighbridge.paths import PROJECT
from weighbridge.testbed.ansible import describe
from weighbridge.testbed.toolchain import ansible_environment
from weighbridge.topology.export import export


def weighbridge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "200"})


@pytest.fixture
def inventory_with(tmp_path):
    def make(topology):
        shutil.copytree(PROJECT / "inventories" / "local", tmp_path, dirs_exist_ok=True)
        (tmp_path / "group_vars/all/topology.yml").write_text(topology)
        return tmp_path

    return make


@pytest.mark.parametrize("inventory", sorted((PROJECT / "inventories").iterdir()), ids=lambda path: path.name)
def test_every_shipped_inventory_passes(inventory):
    done = weighbridge("check", inventory)
    assert done.exit_code == 0, done.output
    assert "this inventory passes" in done.stdout


def test_every_kind_of_file_is_told_apart_and_a_bad_one_hides_no_other(tmp_path):
    (bad := tmp_path / "bad.yml").write_text("format: 1\npolicies: [best]\n")
    (doubtful := tmp_path / "doubtful.yml").write_text(
        "format: 1\npolicies: [nova-subset3]\nmeasured: [{name: w, flavor: ssd.large, workload: web}]\n"
    )
    shipped = [PROJECT / "benchmarks/scenarios/default.yml", PROJECT / "inventories/local/hosts.yml"]
    done = weighbridge("check", "--json", bad, doubtful, *shipped)
    verdicts = json.loads(done.stdout)
    assert done.exit_code == 2
    assert [(each["kind"], bool(each["errors"])) for each in verdicts] == [
        ("campaign", True),
        ("campaign", False),
        ("scenario", False),
        ("inventory", False),
    ]
    assert "nova-subset3 places" in verdicts[1]["warnings"][0]
    assert verdicts[3]["hosts_by_flavor"]["ssd.large"] == ["compute1", "compute2"]


@pytest.mark.parametrize(
    ("topology", "message"),
    [
        (
            "topology_flavors:\n  f:\n   {vcpus: 1, ram_mb: 1, disk_gb: 1,\n   extra_specs: {owner: ops}}\n",
            "topology.yml, line 4: topology_flavors.f.extra_specs.owner: no host can take",
        ),
        ("topology_zones:\n  east: {hosts: [c9]}\n", "topology.yml, line 2: topology_zones.east: c9 is not"),
        ("topology_zones: [east]\n", "zones"),
        ("topology_zones: {east: {hosts: '{{ missing }}'}}\n", "'missing' is undefined"),
        ("topology_zones: {\n", "topology.yml, line 2"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_key(inventory_with, topology, message):
    done = weighbridge("check", inventory_with(topology))
    assert done.exit_code == 2
    assert message in done.stderr


def test_the_tree_has_selected_and_templated_members_and_names_as_text(inventory_with):
    topology = """
    topology_zones: {east: {hosts: "{{ groups.computes[:1] }}"}}
    topology_aggregates: {"[red]big": {select: {min_ram_mb: 3072}, metadata: {big: true}}}
    topology_flavors: {f: {vcpus: 1, ram_mb: 1, disk_gb: 1, extra_specs: {big: true}}}
    """
    lines = weighbridge("topology", "show", "-i", inventory_with(topology)).stdout.splitlines()
    assert [line.strip("│├└─ ") for line in lines[1:]] == [
        "zone east",
        "compute1  in [red]big",
        "zone nova",
        "compute2  in [red]big",
        *(f"compute{number}" for number in range(3, 7)),
        "flavors",
        "f: 1 vCPU, 1 MB, 1 GB  on compute1, compute2",
    ]


def test_an_export_reads_back_as_the_same_text(inventory_with):
    odd = {"a:jinja": "{{ 6 * 7 }}", "a:switch": "True", "a:octal": "007", "a:word": "no", "a:name": "größe"}
    aggregates = [
        Aggregate(name="east", hosts=["compute1"], metadata={"availability_zone": "east"}),
        Aggregate(name="odd", hosts=["compute2"], metadata=odd),
    ]
    flavors = [
        Flavor(name="1", vcpus=1, ram=64, disk=1, is_public=True, extra_specs=odd),
        Flavor(
            name="volume", vcpus=1, ram=64, disk=0, swap=8, ephemeral=2, is_public=False, description="no"
        ),
    ]
    text, left_out = export(aggregates, flavors)
    declared = describe(inventory_with(text)).topology
    assert {name: each.metadata for name, each in declared.aggregates.items()} == {
        each.name: each.metadata for each in aggregates
    }
    assert declared.flavors == {
        "1": {"vcpus": 1, "ram_mb": 64, "disk_gb": 1, "extra_specs": odd},
        "volume": {"vcpus": 1, "ram_mb": 64, "disk_gb": 0, "swap_mb": 8, "ephemeral_gb": 2}
        | {"is_public": False, "description": "no", "extra_specs": {}},
    }
    assert left_out == ["flavor volume: the projects that may use it"]


def test_a_file_of_hosts_that_is_not_yaml_is_named_with_its_line(inventory_with):
    (inventory := inventory_with("")).joinpath("hosts.yml").write_text("all:\n\thosts:\n")
    assert "hosts.yml, line 2: found character" in weighbridge("check", inventory).stderr


def test_a_testbed_without_a_name_is_told_so(inventory_with):
    (inventory := inventory_with("")).joinpath("group_vars/all/testbed.yml").write_text("")
    assert "testbed_name is ''; it must be" in weighbridge("check", inventory).stderr


def test_building_says_what_check_says_and_goes_on_without_room_for_a_flavor(inventory_with, capsys):
    inventory = inventory_with(
        "topology_zone: {}\nloadaware_options: {rate_window: 5}\nprometheus_scrape_interval_s: 5\n"
        "topology_flavors: {f: {vcpus: '99', ram_mb: 64, disk_gb: 0}}"
    )
    [verdict] = check_all([inventory])
    [stray], [window, no_room] = verdict.warnings, verdict.errors
    assert "topology.yml, line 2: loadaware_options.rate_window: rate_window is 5 s" in window
    with pytest.raises(InputError) as refused:
        approve(inventory)
    assert (str(refused.value), capsys.readouterr().err) == (
        window,
        f"warning: {stray}\nwarning: {no_room}\n",
    )


@pytest.mark.parametrize(
    ("interval", "words"), [("5m", "Prometheus scrapes every 300 s"), (15, "needs a duration such as 15s")]
)
def test_kollas_scrape_interval_is_found_in_the_users_own_folder_too(tmp_path, interval, words):
    inventory = shutil.copytree(PROJECT / "inventories/multinode", tmp_path / "inventory")
    (tmp_path / "globals.yml").write_text(f"prometheus_scrape_interval: {interval}")
    (inventory / "group_vars/all/own.yml").write_text(f"kolla_settings_dir: {tmp_path}")
    assert words in check_all([inventory])[0].errors[0]


def test_json_has_each_findings_file_line_and_keys_as_data(inventory_with):
    inventory = inventory_with("topology_flavors:\n  f:\n    vcpus: many\n    ram_mb: 64\n    disk_gb: 0\n")
    [found] = json.loads(weighbridge("check", "--json", inventory).stdout)[0]["findings"]
    assert (found["level"], found["keys"]) == ("error", ["topology_flavors", "f", "vcpus"])
    assert found["source"] == {"file": f"{inventory}/group_vars/all/topology.yml", "line": 3}


def test_the_fake_inventory_gives_the_testbed_that_ansible_does():
    real = describe(inventory := PROJECT / "inventories/regions")
    listing = subprocess.check_output(
        ["ansible-inventory", "-i", inventory, "--list"], env=ansible_environment(), input=b""
    )
    hosts = json.loads(listing)["_meta"]["hostvars"]
    fake = FakeInventory(real.groups, hosts, hosts["controller"])
    fake.python = real.regions["RegionOne"].environment["PLAYBOOK_PYTHON"]
    assert resolve(fake) == real
