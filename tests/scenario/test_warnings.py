"""What is legal, but probably not meant."""

import json

import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.cli.check import check_all
from weighbridge.scenario import load


def in_gigabytes(text):
    return text.replace("1024.125", "1").replace("2048", "2").replace("4096", "4")


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"hosts": {"ram_alloc_ratio": [2, 2]}}, "'ram_alloc_ratio'; did you mean ram_allocation_ratio?"),
        ({"hosts": ("131072", "128")}, "it is in MB, not GB: 1 of 2 hosts, such as 'a'"),
        ({"hosts": ("131072", "134217728")}, "ram_mb too large for its vcpus"),
        ({"hosts": (",1.5,", ",150,")}, "cpu_allocation_ratio is a ratio"),
        ({"hosts": (",30,1000", ",30,1e9")}, "net_mbit_s above 800,000, which no server has"),
        ({"hosts": (",30,", ",3e7,")}, "disk_mbyte_s above 200,000"),
        ({"hosts": (",1000", ",1")}, "net_mbit_s far above what any host can serve"),
        ({"hosts": {"cpu_cores": [22400, 16]}}, "cpu_cores far above vcpus"),
        (
            {"hosts": lambda text: text + "Summe,24,196608,4500,4,150,2000\n"},
            "row of sums, but read as a host",
        ),
        ({"hosts": lambda text: text + "Subtotal,8,131072,1,1,1,1\n"}, "row of sums, but read as a host"),
        ({"requests": lambda text: text + "All,0,,6,12288,20,\n"}, "row of sums among the requests"),
        (
            {"requests": ("y,300,,4,", "y,300,,32,")},
            "too big for every host, so refused under every policy: 1",
        ),
        ({"requests": {"expect_cpu_cores": [60, 1]}}, "expect_cpu_cores far above the vcpus requested"),
        ({"requests": {"expect_ram_mb": ["", 4e6]}}, "expect_ram_mb far above the ram_mb requested"),
        ({"requests": {"expect_net_mbit_s": [40_000, ""]}}, "expect_net_mbit_s far above what any host"),
        ({"requests": {"extra_specs": ["loadaware:disk_mbyte_s=9000", ""]}}, "loadaware:disk_mbyte_s far"),
        ({"requests": {"extra_specs": ["loadaware:cpu=1", ""]}}, "loadaware:cpu='1' of flavor is not one"),
        ({"requests": {"extra_specs": ["owner=ops", ""]}}, "no host's aggregates match"),
        ({"demand": lambda text: text.splitlines()[0]}, "so no demand: 2 of 2 VMs, such as 'x'"),
        ({"demand": ("2.25", "85")}, "cpu_cores far above the vcpus requested: 1 of 2 VMs, such as 'y'"),
        ({"demand": (",2,20", ",2,1e5")}, "net_mbit_s far above what any host can serve"),
        ({"demand": (",2,20", ",2e6,20")}, "disk_mbyte_s far above what any host can serve"),
        ({"demand": in_gigabytes}, "it is in MB, not GB: 2 of 2 VMs"),
        ({"demand": ("x,300,", "x,300000,")}, "time_s is in seconds"),
        ({"scenario": "filters: ComputeFilter, NumaTopologyFilter"}, "did you mean NUMATopologyFilter?"),
        ({"scenario": "filters: [NumInstancesFilter]"}, "leaves out the filter NumInstancesFilter"),
        (
            {"scenario": "aggregates: {SSDs: {a: b}}", "hosts": {"aggregates": ["ssd", ""]}},
            "no host is in the aggregate 'SSDs'; did you mean ssd?",
        ),
    ],
)
def test_each_doubt_is_one_warning(folder, changes, warning):
    (given,) = load(folder(**changes)).warnings
    assert warning in given


def test_a_burst_above_a_hosts_capacity_is_no_wrong_unit(folder):
    quiet = "".join(f"x,{time},1,1000,1,1\n" for time in range(1, 20))
    assert load(folder(demand=lambda text: f"{text}{quiet}x,20,2.2,4300,900,4000\n")).warnings == ()


@pytest.mark.parametrize("name", ["scenario.yml.txt", "scenarios.yml", "senario.yaml"])
def test_a_misnamed_description_is_not_skipped_silently(folder, name):
    (path := folder()).joinpath(name).write_text("duration_s: 600")
    assert load(path).warnings == (f"{path / name}: is not read; did you mean scenario.yml?",)


def test_a_recipe_is_held_to_the_same_units(tmp_path):
    recipe = {
        "hosts": [{"name": "h", "vcpus": 8, "ram_mb": 16384}],
        "types": {"t": {"vcpus": 1, "ram_mb": 4, "demand": {"net_mbit_s": 2e8}}},
        "vms": [{"type": "t", "count": 2}],
    }
    (tmp_path / "mine.yml").write_text(json.dumps(recipe))
    said = "\n".join(load(tmp_path / "mine.yml").warnings)
    for warning in (
        "requests: ram_mb too small",
        "requests: expect_net_mbit_s far",
        "demand: net_mbit_s far",
    ):
        assert f"mine: {warning}" in said


def test_check_and_the_report_of_a_replay_say_the_same(folder, tmp_path):
    path = folder(hosts={"zoen": ["a", "b"]}, demand=("2.25", "85"), scenario="filters: [CampusFilter]")
    arguments = ["replay", str(path), "--policies", "nova-default", "--out", str(tmp_path / "out"), "--json"]
    problems = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)["problems"]
    assert len(problems) == 3
    assert check_all([path])[0].warnings == problems
    assert "CampusFilter" in (tmp_path / "out/report.html").read_text()
