import json
import shutil
import time

import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.cli import impact as command
from weighbridge.errors import InputError

NOW = int(time.time()) // 60 * 60
TURN = NOW - 1800
IDLE, BUSY = "<b>idle", "busy"


def cpu(before, after):
    """A host of two CPUs, whose load changes at TURN."""

    def seconds(at):
        return before * (min(at, TURN) - NOW + 9000) + after * max(at - TURN, 0)

    modes = {"user": seconds, "idle": lambda at: at - NOW + 9000 - seconds(at)}
    series = {
        f'node_cpu_seconds_total{{cpu="{n}",mode="{mode}"}}': modes[mode] for n in "01" for mode in modes
    }
    return series | {"node_uname_info": 1}


@pytest.fixture(scope="module")
def url(serve):
    return serve({IDLE: cpu(0.2, 0.2), BUSY: cpu(1, 0.6)}, since=NOW - 3600)


def decision(ago, outcome, by_load=IDLE, novas=BUSY, **more):
    hosts = {"by_load": by_load, "by_load_node": by_load, "novas": novas, "novas_node": novas}
    return {"time": NOW - ago, "instance": f"vm{ago}", "outcome": outcome, **hosts, **more}


KEPT = {
    "format": 1,
    "complete_since": 0,
    "decisions": [
        decision(9000, "shadow"),
        *(decision(ago, "shadow", mean=[1, 0, 0, 0, 0], seen=NOW) for ago in (3000, 2300)),
        decision(2900, "shadow", novas=IDLE),
        decision(2800, "degraded", by_load=BUSY),
        decision(900, "by_load"),
    ],
    "moves": [{"time": NOW - 600, "instance": "vm1", "result": "moved"}],
}


@pytest.fixture
def impact(url, site_of, monkeypatch, tmp_path):
    monkeypatch.setattr(command, "reach_site", lambda *given: (site_of(url, [IDLE, BUSY, "dark"]), None))

    def run(*more, kept=KEPT):
        (tmp_path / "kept.json").write_text(json.dumps(kept))
        given = [f"--prometheus={url}", *[f"--decisions={tmp_path}/kept.json"] * 2, f"--out={tmp_path}/out"]
        since, split = (time.strftime("%FT%T", time.gmtime(at)) for at in (NOW - 3300, TURN))
        words = ["impact", f"--since={since}", f"--split={split}", "--after=5m", "--json", *given, *more]
        return json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)

    return run


def test_it_counts_decisions_and_tells_the_observed_from_the_estimated(impact):
    found = impact()
    assert found["decisions"] == {"shadow": 3, "degraded": 1, "by_load": 1}
    assert (found["differing"], found["moves"]) == ({"shadow": 2, "by_load": 1}, {"moved": 1})
    live, shadow = found["comparisons"]
    loads = [
        [each["by_load_pct"], each["novas_pct"], each["novas_overloaded_pct"]]
        for each in (live["observed"], shadow["observed"], shadow["without_the_vm"])
    ]
    assert sum(loads, []) == pytest.approx([20, 60, 0, 20, 100, 100, 20, 50, 0], abs=0.1)  # noqa: RUF017
    assert (live["without_the_vm"], live["observed"]["difference"]["low"]) == (None, None)
    assert "20.0 % busy and Nova's 50.0 % (an estimate" in found["answer"]
    assert "(observed, with the VM on the plugin's)" in found["answer"]


def test_a_split_is_no_proof_and_gaps_are_named(impact):
    found = impact(kept=KEPT | {"complete_since": NOW - 3100})
    before, after = (each["overloaded_host_time_pct"] for each in found["periods"])
    assert (before, after < 5) == (50, True)
    assert found["periods"][0]["measured_host_time_pct"] == pytest.approx(200 / 3)
    assert "no proof" in found["answer"]
    assert ["no load of dark" in found["problems"][0], "made way" in found["problems"][1]] == [True, True]


def test_without_a_decision_it_says_so(impact):
    assert (
        impact(kept=KEPT | {"decisions": []})["headline"]
        == "The plugin weighed no request by load in this period."
    )


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--since=yesterday", "give a time"),
        ("--since=2999-01-01", "not within the last year"),
        ("--split=9d", "not between"),
        ("--after=0s", "longer than 0"),
        (f"--decisions={__file__}", "is not from nova_loadaware.decisions"),
    ],
)
def test_bad_input_is_named(impact, more, cause):
    with pytest.raises(InputError, match=cause):
        impact(more)


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_is_drawn_offline_and_is_rebuilt_from_its_record(impact, tmp_path):
    found, report = impact(), tmp_path / "out/report.html"
    first = report.read_text()
    report.unlink()
    assert "Overloaded host time" in CliRunner().invoke(app, ["report", str(report.parent)]).stdout
    assert report.read_text() == first
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, errors = browser.new_page(offline=True), []
        page.on("console", lambda message: errors.append(message.text))
        page.goto(report.as_uri())
        assert page.locator("h1").inner_text() == found["headline"]
        assert page.locator(".fared tbody tr").count() == 3
        assert page.locator(".timeline").bounding_box()["width"] > 500
    assert errors == []
