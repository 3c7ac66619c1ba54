"""A workload's own metrics are judged by their direction, and shown like any other figure."""

import pytest

from weighbridge.campaign import results
from weighbridge.cli.report import report
from weighbridge.errors import InputError
from weighbridge.report import charts, two_runs
from weighbridge.report.summary import summarise
from weighbridge.workloads.parsers import Measurement, Metric

HALVED = (0.004, 0.002, 0.005, 0.0026, 0.004, 0.0021)


@pytest.fixture
def with_lags(invented):
    def write(*lags, better="lower", unit="[/s]<i>", name="results"):
        measured = [{"name": "web", "flavor": "web", "workload": "own"}]
        found = invented(*[None] * len(lags), name=name, measured=measured)
        for trial, lag in zip(found.trials, lags, strict=True):
            own = {
                "throughput": Metric(value=7, unit="=frames", better="higher"),
                "lag": Metric(value=lag, unit=unit, better=better),
            }
            trial.status, trial.error = "complete", None
            trial.measurements["web"] = Measurement(
                unit="", succeeded=0, failed=0, throughput=None, p95_ms=None, metrics=own
            )
            results.write_trial(found.folder, trial)
        return results.read(found.folder)

    return write


@pytest.mark.parametrize(("better", "verdict"), [("lower", "better"), ("higher", "worse")])
def test_the_direction_decides(with_lags, better, verdict):
    found = summarise(with_lags(*HALVED, better=better))
    assert found.headline.startswith(f"Against nova-default, minmax is {verdict} in web lag at 0.51")
    assert [(each.metric, each.decides) for each in found.comparisons] == [
        ("lag", True),
        ("throughput", False),
    ]
    assert found.comparisons[1].ours.mean == 7


def test_a_metric_below_zero_has_a_difference_and_a_bar_to_the_left(with_lags):
    found = with_lags(10, -10, 10.1, -10.2, 9.9, -9.8, unit="dB")
    assert "better in web lag by 20 dB (" in summarise(found).headline
    baseline, policy = charts.performance(found, found.run.campaign.measured[0])[0].rows
    assert policy.start < policy.end == baseline.start < baseline.end


def test_they_are_shown_and_exported_as_text(with_lags, rows_of, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    report(folder := with_lags(*HALVED).folder)
    printed, page = capsys.readouterr().out, (folder / "report.html").read_text()
    assert ("lag, [/s]<i>" in printed, "0.0026" in printed) == (True, True)
    assert ("[/s]&lt;i&gt;; less is better" in page, "<i>" in page, "p95 latency" in page) == (
        True,
        False,
        False,
    )
    rows = rows_of(folder / "metrics.csv")
    assert tuple(float(row["value"]) for row in rows if row["metric"] == "lag") == HALVED
    assert rows[0]["unit"] == "'=frames"


def test_figures_in_other_units_are_not_compared(with_lags):
    first, second = with_lags(*HALVED, name="a"), with_lags(*HALVED, unit="ms", name="b")
    assert {each.metric_name for each in two_runs.compare(first, second).changes} == {"throughput"}
    first.trials[1].measurements = second.trials[1].measurements
    found = summarise(first)
    assert found.findings[0].verdict == "missing"
    assert found.problems == ["web did not always give lag the same unit and direction."]


def test_a_metric_that_lost_its_direction_is_named(with_lags):
    file = (folder := with_lags(1, 2).folder) / "trials/02/trial.json"
    file.write_text(file.read_text().replace('"lower"', '"less"'))
    with pytest.raises(InputError, match=r"02/trial\.json: .*lag\.better"):
        report(folder)
