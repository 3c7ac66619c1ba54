import csv
import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.errors import InputError
from weighbridge.scenario import write

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
VM, HOST = '=1+1,"<script>x</script>', "@<b>[red]"


def weighbridge(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture
def folders(small, tmp_path):
    """Two scenarios on one cluster shape, under other host names, and one on another shape."""
    vms = {VM: {"vcpus": 8, "profile": '"><i>'}, "later": {"arrival_s": 600}, "huge": {"vcpus": 99}}
    big = {"ram_mb": 99999, "disk_gb": 900}
    shapes = {"[b]-1": {HOST: big, "b": {}}, "[b]-2": {"c": {}, "d": big}, "lone": {"a": {}}}
    for cores, (name, hosts) in enumerate(shapes.items(), 9):
        scenario = small(hosts, vms, [(VM, 0, {"cpu_cores": cores})], title="<h1>title")
        write(scenario, tmp_path / "in" / name)
    return [tmp_path / "in" / name for name in shapes]


@pytest.fixture
def replayed(folders, tmp_path):
    out = tmp_path / "out"
    return out, weighbridge(
        "replay", *folders, "--policies", "minmax, nova-default", "--jobs", 1, "--out", out
    )


def test_the_bare_command_runs_the_built_in_scenario(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = weighbridge("replay")
    page = Path(printed.rpartition("Report: ")[2].strip())
    assert page.read_text().count('class="heat"') == 5
    summary = summary_of(page.parent)
    assert list(summary["scenarios"]["default"]) == [
        "nova-default",
        "nova-ram",
        "nova-share",
        "minmax",
        "headroom",
    ]
    assert (summary["measured_on"], summary["problems"]) == ("simulated", [])


def test_placements_have_a_row_for_each_request_and_keep_text_as_text(replayed):
    with (replayed[0] / "[b]-1" / "placements.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["policy", "vm", "host"],
            ["minmax", f"'{VM}", f"'{HOST}"],
            ["minmax", "huge", ""],
            ["minmax", "later", "b"],
            ["nova-default", f"'{VM}", f"'{HOST}"],
            ["nova-default", "huge", ""],
            ["nova-default", "later", f"'{HOST}"],
        ]


def test_scenarios_are_paired_within_a_cluster_shape(replayed):
    out, printed = replayed
    summary = summary_of(out)
    pair, lone = summary["groups"]
    assert (summary["baseline"], pair["scenarios"], lone["scenarios"]) == (
        "nova-default",
        ["[b]-1", "[b]-2"],
        ["lone"],
    )
    key = "vm_time_on_overloaded_host_pct"
    assert (pair["means"]["nova-default"][key], pair["means"]["minmax"][key]) == (100, 75)
    assert pair["differences"]["minmax"][key] == {
        "pairs": 2,
        "mean": -25,
        "low": -25,
        "high": -25,
        "confidence": 0.95,
    }
    assert lone["differences"]["minmax"][key]["low"] is None
    assert "[b]-1" in printed
    assert "share their VMs" in " ".join(printed.split())
    assert "(1 refused)" in summary["answer"]


def test_the_report_is_rebuilt_from_the_results_folder_alone(replayed, tmp_path):
    moved = replayed[0].rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "in")
    before = {path: path.read_bytes() for path in (moved / "report.html", moved / "summary.json")}
    for path in before:
        path.unlink()
    weighbridge("report", moved)
    assert {path: path.read_bytes() for path in before} == before

    manifest = moved / "replay.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(InputError, match=r"replay\.json.*format"):
        weighbridge("report", moved)


def test_workers_place_as_one_process_does_and_outlast_a_bad_scenario(replayed, folders, tmp_path):
    (folders[2] / "hosts.csv").write_text("host\na\n")
    out = tmp_path / "parallel"
    with pytest.raises(InputError, match=r"lone/hosts\.csv.*vcpus"):
        weighbridge("replay", *folders, "--policies", "minmax,nova-default", "--jobs", 2, "--out", out)
    for name in ("[b]-1", "[b]-2"):
        assert (out / name / "placements.csv").read_text() == (
            replayed[0] / name / "placements.csv"
        ).read_text()
    assert summary_of(out)["problems"][:2] == [
        "Only 2 of 3 scenarios have run.",
        "lone did not finish, and is in no figure.",
    ]


def test_the_threshold_is_applied(folders, tmp_path):
    for threshold, overloaded in [(1.3, 100), (1.4, 0)]:
        out = tmp_path / str(threshold)
        weighbridge("replay", folders[2], "--policies", "nova-ram", "--threshold", threshold, "--out", out)
        assert summary_of(out)["scenarios"]["lone"]["nova-ram"]["overloaded_host_time_pct"] == overloaded


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--policies", "minmax,best"], "unknown policy 'best'"),
        (["--policies", ""], "unknown policy ''"),
        (["--policies", "minmax,minmax"], "named twice"),
        (["default", "absent"], "absent: no such folder"),
        (["default", "default"], "its own name"),
        (["."], r"has no hosts\.csv"),
    ],
)
def test_bad_arguments_are_named_and_leave_nothing(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        weighbridge("replay", *arguments, "--out", "out")
    assert list(tmp_path.iterdir()) == []


def test_earlier_results_are_never_overwritten(replayed, folders):
    before = summary_of(replayed[0])
    with pytest.raises(InputError, match="earlier results"):
        weighbridge("replay", folders[2], "--out", replayed[0])
    assert summary_of(replayed[0]) == before


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_report_is_drawn_offline_and_names_stay_text(replayed):
    url = (replayed[0] / "report.html").as_uri()
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(offline=True)
        page.on("console", lambda message: errors.append(message.text))
        page.on("requestfailed", lambda request: errors.append(request.url))
        page.goto(url)

        sizes = page.locator("img.heat").evaluate_all(
            "all => all.map(i => [i.naturalWidth, i.naturalHeight])"
        )
        assert sizes == [[288, 2]] * 4 + [[288, 1]] * 2
        assert (page.locator("script").count(), page.locator("h1").count()) == (0, 1)
        rows = page.locator(".placements").first.locator("tbody tr").all()
        assert [[text.strip() for text in row.locator("th, td").all_inner_texts()] for row in rows] == [
            [HOST, VM, f"{VM} later"],
            ["b", "later", ""],
            ["refused", "huge", "huge"],
        ]
        busy = page.locator(".scenario .hosts_above_80_mean").first.locator("tbody td").first
        assert busy.inner_text().strip() == "1.00 (1)"
        assert "simulated" in page.locator(".masthead").inner_text()
    assert errors == []
