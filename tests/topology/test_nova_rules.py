"""Flavors and aggregates are accepted as Nova accepts them."""

import subprocess
import sys

import pytest
from fake_inventory import CAPACITY, declared

from weighbridge.campaign.definition import load
from weighbridge.topology.review import fits, review, review_campaign

SIZE = {"vcpus": 3, "ram_mb": 1500, "disk_gb": 0}


def findings(flavor=None, name="f", host=None, **changes):
    hosts = {"a": {"capacity": CAPACITY | {"ram_mb": 8192}} | (host or {})}
    changes["topology_flavors"] = {name: SIZE | (flavor or {})}
    testbed = declared(groups={"computes": ["a"]}, hosts=hosts, **changes)
    return [(each.level, each.cause) for each in review(testbed, fits(testbed))]


def as_vm_type(tmp_path, specs):
    (path := tmp_path / "c.yml").write_text(
        f"{{format: 1, policies: [minmax], vm_types: {{f: {SIZE | {'extra_specs': specs}}}},"
        "measured: [{name: w, flavor: f, workload: web}]}"
    )
    return [(each.level, each.cause) for each in review_campaign(load(path))]


@pytest.mark.parametrize(
    "specs",
    [
        {},
        {"hw:cpu_policy": "dedicated", "hw:cpu_thread_policy": "prefer", "hw:mem_page_size": "2MB"},
        {"hw:mem_encryption": "true"},
        {"hw:numa_nodes": "3", "vendor:two words": "x" * 255},
    ],
)
def test_a_sound_flavor_with_no_root_disk_passes(tmp_path, specs):
    assert findings({"extra_specs": specs}) == as_vm_type(tmp_path, specs) == []


@pytest.mark.parametrize(
    ("specs", "words"),
    [
        ({"hw:numa_nodes": "2"}, "could never boot: Instance CPUs and/or memory cannot be evenly"),
        ({"hw:cpu_thread_policy": "isolate"}, "could never boot"),
        ({"hw:cpu_policy": "dedicated", "hw:cpu_realtime": "true"}, "could never boot"),
        ({"hw:cpu_policy": "mixed"}, "could never boot"),
        ({"hw:tpm_model": "tpm-crb", "hw:tpm_version": "1.2"}, "could never boot"),
        ({"hw:mem_page_size": "1GB"}, "1500 MB are no whole number of pages"),
        ({f"hw:cpu_max_{part}": "1" for part in ("sockets", "cores", "threads")}, "could never boot"),
        ({"hw:cpu_policy": "pinned"}, "Nova refuses it"),
        ({"vendor:a/b": "1"}, "Nova refuses it"),
        ({"vendor:long": "x" * 256}, "Nova refuses it"),
    ],
)
def test_a_flavor_that_nova_refuses_or_could_not_boot_is_an_error(tmp_path, specs, words):
    [(level, cause)] = found = findings({"extra_specs": specs})
    assert (level, as_vm_type(tmp_path, specs)) == ("error", found)
    assert words in cause


@pytest.mark.parametrize(
    "changes",
    [
        {"name": "trailing "},
        {"flavor": {"id": "a/b"}},
        {"flavor": {"vcpus": 2**31}},
        {"topology_aggregates": {" lead": {"hosts": ["a"]}}},
        {"topology_aggregates": {"g": {"hosts": ["a"], "metadata": {"a/b": "1"}}}},
        {"topology_aggregates": {"g": {"hosts": ["a"], "metadata": {"availability_zone": "a:b"}}}},
    ],
)
def test_what_novas_schemas_refuse_is_an_error(changes):
    level, cause = findings(**changes)[0]
    assert (level, cause.startswith("Nova refuses it")) == ("error", True)


def test_a_host_needs_room_for_what_nova_asks_of_placement():
    disks = {"disk_gb": 20, "ephemeral_gb": 20, "swap_mb": 1}
    assert findings(disks) == [
        ("error", "no host can take the flavor: it needs disk_gb=41, and the largest host has 40")
    ]
    assert "error" not in dict(findings(disks | {"extra_specs": {"resources:DISK_GB": "0"}}))


def test_an_existing_clouds_filters_are_not_assumed():
    flavors = {"f": SIZE | {"extra_specs": {"group_policy": "none", "owner": "ops"}}}
    testbed = declared("existing", {"computes": []}, topology_flavors=flavors)
    assert [each for each in review(testbed, fits(testbed)) if "topology_flavors" in each.keys] == []


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"flavor": {"extra_specs": {"loadaware:cpu_cores": "85"}}}, "more than such a VM can use"),
        ({"flavor": {"extra_specs": {"loadaware:ram_mb": "1500000"}}}, "more than such a VM can use"),
        ({"flavor": {"ram_mb": 4}}, "ram_mb is 4, and its unit is MB"),
        ({"host": {"capacity": CAPACITY | {"cpu_cores": 55}}}, "cpu_cores is 55 on 8 vCPUs"),
        ({"host": {"hardware": {"ram_mb": 2**38}}}, "its unit is MB"),
        ({"host": {"hardware": {"net_mbit_s": 1e10}}}, "its unit is Mbit/s"),
        (
            {
                "host": {"hardware": {"net_mbit_s": 20}},
                "flavor": {"extra_specs": {"loadaware:net_mbit_s": "900"}},
            },
            "far beyond every host",
        ),
    ],
)
def test_a_number_in_another_unit_is_a_warning(changes, words):
    [(level, cause)] = findings(**changes)
    assert level == "warning"
    assert words in cause


def test_a_hint_up_to_the_flavors_size_draws_nothing():
    assert findings({"extra_specs": {"loadaware:cpu_cores": "3", "loadaware:ram_mb": "1500"}}) == []


def test_the_review_leaves_a_campaigns_process_with_real_threads_and_says_nothing():
    code = "import weighbridge.topology.review, eventlet.patcher as p; print(p.already_patched)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("{}\n", "")
