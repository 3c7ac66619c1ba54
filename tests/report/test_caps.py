"""A figure at a tool's cap is a lower bound."""

import json
import re
from pathlib import Path

import pytest

from weighbridge.campaign import results
from weighbridge.cli.report import report
from weighbridge.report.summary import summarise
from weighbridge.workloads import parsers

AT_LEAST, AT_MOST = "\N{GREATER-THAN OR EQUAL TO}", "\N{LESS-THAN OR EQUAL TO}"
CAP = 100_000


@pytest.fixture
def with_latencies(invented):
    """The baseline's and the policy's in turn, of a database that is judged by them."""

    def write(*latencies, name="results"):
        found = invented(*[4] * len(latencies), name=name)
        workloads = found.run.campaign.workloads
        workloads["database"] = workloads["database"].model_copy(update={"judged_by": "p95_ms"})
        results.write_run(found.folder, found.run)
        for trial, p95_ms in zip(found.trials, latencies, strict=True):
            trial.measurements["database"].p95_ms = p95_ms
            results.write_trial(found.folder, trial)
        return results.read(found.folder)

    return write


@pytest.mark.parametrize(("printed", "at_cap"), [("98214.99", False), ("100000.00", True)])
def test_sysbenchs_last_bucket_is_recognised(printed, at_cap):
    sample = (Path(__file__).parents[1] / "campaign/samples/sysbench.txt").read_text()
    got = parsers.sysbench(re.sub(r"(percentile:|95%\):)\s+[\d.]+", rf"\1 {printed}", sample))
    assert {got.p95_at_cap, *(each.p95_at_cap for each in got.intervals)} == {at_cap}


@pytest.mark.parametrize(
    ("latencies", "bound", "verdict"),
    [
        ((50, CAP, 60, CAP, 55, 9e4), "lower", "worse"),
        ((CAP, 50, CAP, 60, 9e4, 55), "upper", "better"),
        ((CAP, 50, 9e4, CAP, 9e4, 55), "unknown", "at the cap"),
        ((CAP, CAP) * 3, "unknown", "at the cap"),
        ((9e4, CAP, 9e4, 8e4, 9e4, 9e4), "lower", "at the cap"),
    ],
)
def test_a_verdict_stands_only_if_any_figure_beyond_the_cap_bears_it_out(
    with_latencies, latencies, bound, verdict
):
    found = summarise(with_latencies(*latencies))
    assert [(each.bound, each.verdict) for each in (found.comparisons[1], found.findings[0])] == [
        (bound, verdict)
    ] * 2
    assert "at the tool's cap" in found.headline


def test_it_is_marked_wherever_it_or_its_ratio_appears(with_latencies, rows_of, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    report(folder := with_latencies(50, CAP, 60, CAP, 55, CAP).folder)
    for text in capsys.readouterr().out, (folder / "report.html").read_text("utf-8"):
        assert set(re.findall(r"(.)(?:100,000(?! ms)|1,823)", text)) == {AT_LEAST}
        assert "a lower bound" in text
    assert {row["p95_ms"] for row in rows_of(folder / "vms.csv") if row["p95_at_cap"] == "True"} == {
        "100000.0"
    }
    assert [row["bound"] for row in rows_of(folder / "comparisons.csv")] == ["", "lower", "", ""]
    assert json.loads((folder / "summary.json").read_bytes())["trials"][1]["measurements"]["database"][
        "p95_at_cap"
    ]


def test_it_is_marked_where_two_runs_are_compared(with_latencies):
    first, second = with_latencies(CAP, 5, name="a").folder, with_latencies(70, 5, name="b").folder
    report(first, second)
    page = (second / "two-runs.html").read_text("utf-8")
    assert (f"{AT_LEAST}100,000" in page, f"{AT_MOST}-99,930" in page) == (True, True)
