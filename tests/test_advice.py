import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from manual import write_files
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from weighbridge import api, policy_files
from weighbridge.advice import candidates, study
from weighbridge.advice.record import Score
from weighbridge.cli import app
from weighbridge.paths import PROJECT
from weighbridge.report.intervals import Difference
from weighbridge.scenario import write

CHROMIUM = shutil.which("chromium")
RECIPE = """\
format: 1
sampling_interval_s: 1200
hosts: [{name: big, count: 2, vcpus: 32, ram_mb: 262144}, {name: small, count: 4, vcpus: 16, ram_mb: 262144}]
vms: [{type: web, count: 24}, {type: network-heavy, count: 12}]
"""


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    (recipe := tmp_path_factory.mktemp("recipe") / "crowded.yml").write_text(RECIPE)
    return api.load(recipe)


@pytest.fixture(scope="module")
def advised(crowded, tmp_path_factory):
    folder = tmp_path_factory.mktemp("advised")
    write(crowded, folder / "<b>")
    (folder / "nova.conf").write_text(
        "[filter_scheduler]\ndisk_weight_multiplier = 2\nhost_subset_size = 2\n"
    )
    command = [
        "advise",
        folder / "<b>",
        "--baseline",
        folder / "nova.conf",
        "--jobs=1",
        "--out",
        folder / "out",
    ]
    CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    return folder / "out", json.loads((folder / "out/summary.json").read_text())


def test_the_file_deploys_what_was_recommended_on_the_baselines_settings(advised):
    folder, summary = advised
    assert (summary["verdict"], summary["recommendation"]["policy"]) == ("switch", "headroom")
    assert list(summary["reported"]) == ["nova.conf", "nova-share", summary["chosen"]]
    assert 0 <= summary["hosts_freed"] <= 3
    deployed = policy_files.load(str(folder / "policy.yml"))
    assert (deployed.extends, deployed.options) == ("headroom", summary["recommendation"]["options"])
    assert deployed.nova["filter_scheduler"].keys() == {"disk_weight_multiplier", "weight_classes"}


def test_the_page_is_rebuilt_from_its_record(advised, tmp_path):
    shutil.copy(advised[0] / "advice.json", tmp_path)
    CliRunner().invoke(app, ["report", str(tmp_path)], catch_exceptions=False)
    assert (tmp_path / "report.html").read_text() == (advised[0] / "report.html").read_text()


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_the_page_is_drawn_offline_and_names_stay_text(advised):
    folder, summary = advised
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking"]
        )
        page, errors = browser.new_page(offline=True), []
        page.on("console", lambda message: errors.append(message.text))
        page.goto((folder / "report.html").as_uri())
        assert page.locator("h1").inner_text() == summary["headline"]
        assert page.locator(".settings pre").inner_text() == (folder / "policy.yml").read_text()
        assert "<b> has 6 hosts" in page.locator("main").inner_text()
    assert errors == []


def test_tuning_does_not_see_the_second_half(crowded, monkeypatch):
    monkeypatch.setattr(study, "REPORTING_REPETITIONS", 2)
    monkeypatch.setattr(study, "TUNING_REPETITIONS", 1)
    later = crowded.demand["time_s"] >= crowded.duration_s / 2
    doubled = crowded.demand.assign(net_mbit_s=crowded.demand["net_mbit_s"] * (1 + later))
    one, other = (api.advise(each) for each in (crowded, dataclasses.replace(crowded, demand=doubled)))
    assert one.tuning == other.tuning != {}
    assert one.reported != other.reported


def idle(scenario):
    """A cloud's record, whose guests hold nearly all its memory."""
    hosts = scenario.hosts.assign(ram_mb=25000)
    requests = scenario.requests.assign(host=np.resize(hosts["host"], 36))
    demand = scenario.demand.assign(cpu_cores=0.01, ram_mb=4096, disk_mbyte_s=0, net_mbit_s=0)
    return {"hosts": hosts, "requests": requests, "demand": demand}


def brief(scenario):
    return {"about": scenario.about.model_copy(update={"sampling_interval_s": 3600})}


def settled(scenario):
    return {"requests": scenario.requests.assign(arrival_s=0, host="big-1")}


@pytest.mark.parametrize(
    ("change", "verdict", "reason"),
    [
        (idle, "change nothing", "no overload"),
        (brief, "too little history", "few samples"),
        (settled, "too little history", "few VMs"),
    ],
)
def test_it_recommends_nothing_and_says_why(crowded, change, verdict, reason, tmp_path):
    write(dataclasses.replace(crowded, **change(crowded)), tmp_path / "in")
    command = ["advise", str(tmp_path / "in"), "--jobs=1", "--json", f"--out={tmp_path}/out"]
    summary = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    assert [summary[key] for key in ("verdict", "reason", "recommendation", "hosts_freed")] == [
        verdict,
        reason,
        None,
        0,
    ]
    assert verdict in summary["headline"].lower()
    assert not (tmp_path / "out/policy.yml").exists()


@pytest.mark.parametrize(
    ("overload", "high", "vm_time", "refused", "reason"),
    [
        (5, -1, 5, 1, "gain"),
        (5, 0.1, 5, 1, "unclear gain"),
        (9.6, -0.3, 5, 1, "unclear gain"),
        (9, -0.9, 5, 1, "small gain"),
        (5, -1, 5, 1.1, "refuses more"),
        (5, -1, 10, 1, "heaps VMs"),
    ],
)
def test_less_overload_is_not_enough(advised, overload, high, vm_time, refused, reason):
    def score(*figures):
        return Score(**dict(zip(Score.model_fields, figures, strict=False)))

    found = api.Advice(**advised[1])
    found.luck_points = 0.25
    found.reported = {found.baseline: score(10, 10, 0, 1), "x": score(overload, vm_time, 0, refused)}
    found.differences = {"x": Difference(pairs=10, mean=overload - 10, low=-9, high=high, confidence=0.99)}
    assert study._judged(found, "x") == reason


def test_a_cloud_that_places_no_vm_is_advised_to_move_some(crowded, tmp_path):
    cloud = dataclasses.replace(crowded, **settled(crowded))
    cloud = dataclasses.replace(cloud, requests=cloud.requests.assign(host=np.resize(["big-1", "big-2"], 36)))
    (ours := tmp_path / "ours.yml").write_text(
        "{format: 1, kind: policy, extends: headroom+rebalance, options: {moves_per_100_vm_days: 200}}"
    )
    advice = api.advise(cloud, policies=["headroom", ours])
    assert (advice.verdict, list(advice.reported)) == ("switch", ["as-run", "nova-default", "ours"])
    assert "extends: headroom+rebalance" in advice.policy_file
    assert advice.reported["ours"].moves_per_100_vm_days > 0


@pytest.mark.parametrize("family", range(4))
def test_luck_is_not_recommended(family, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "benchmarks")
    from advice_check import FAMILIES

    assert api.advise(FAMILIES[family](np.random.default_rng(0))).verdict == "change nothing"


def test_the_manuals_example_of_the_api_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [example] = re.findall(r"(?ms)^```python\n(.*?)^```", (PROJECT / "docs/scripting.md").read_text("utf-8"))
    exec(example, names := {})
    assert len(names["replayed"].figures) == 3 * 4
    table = names["table"].set_index("policy")
    assert table.loc["nova-default", "difference"] == 0
    assert (table["low"] < table["difference"]).sum() == 3
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "wrong", [{"policies": "headroom"}, {"policies": []}, {"repetitions": 0}, {"seed": -1}, {"threshold": 0}]
)
def test_the_api_names_a_wrong_argument(wrong):
    with pytest.raises(api.InputError, match=next(iter(wrong))):
        api.replay("order-grouped", **wrong)


def test_a_users_own_candidate_is_deployed_with_its_package(tmp_path):
    write_files(PROJECT / "docs/own-policies.md", tmp_path)
    ours = policy_files.load(str(tmp_path / "ours.yml"))
    (out := tmp_path / "out").mkdir()
    candidates.write(ours, out)
    shutil.rmtree(tmp_path / "campus")
    assert policy_files.load(str(out / "policy.yml")) == dataclasses.replace(ours, name="advised")


def test_every_candidate_has_the_baselines_filters(tmp_path):
    write_files(PROJECT / "docs/own-policies.md", tmp_path)
    (tmp_path / "nova.conf").write_text("[filter_scheduler]\nenabled_filters = IoOpsFilter\n")
    baseline = policy_files.load(str(tmp_path / "nova.conf"))
    tried = candidates.tuned(["minmax", str(tmp_path / "ours.yml")], baseline, has_hints=False, span_s=1)
    assert [each.definition.filter_names for each in tried] == [["IoOpsFilter"]] * 4
