"""A gain at the neighbours' cost shows."""

import pytest

from weighbridge.cli.report import report
from weighbridge.report.summary import summarise

GAIN = (4, 8, 5, 9, 4, 8.8, 4.5, 9)
LEVEL = (4, 5, 5, 4, 4, 4.2, 4, 4)
LOSS = (100, 50, 101, 52, 99, 49, 100, 51)


@pytest.mark.parametrize(
    ("throughputs", "opening"),
    [(GAIN, "minmax is better in database throughput"), (LEVEL, "minmax is worse in")],
)
def test_a_clear_loss_is_in_the_first_sentence(invented, throughputs, opening):
    headline = summarise(invented(*throughputs, batch=LOSS)).headline
    assert headline.startswith(f"Against nova-default, {opening}")
    assert "worse in neighbour batch's throughput at 0.50" in headline


def test_a_neighbour_that_is_starved_loses_by_a_difference(invented):
    found = summarise(invented(*GAIN, batch=(100, 0, 101, 0, 99, 0, 100, 0)))
    assert "worse in neighbour batch's throughput by 100 events/s (" in found.headline


@pytest.mark.parametrize(
    "batch",
    [(0,) * 8, (20,) * 8, (20, 19.95, 20, 19.951, 20, 19.95, 20, 19.95), LOSS[::-1], (0, 1) * 4],
    ids=["nothing done", "constant", "a count's rounding", "a gain", "a gain from nothing"],
)
def test_these_are_no_loss(invented, batch):
    found = summarise(invented(*GAIN, batch=batch))
    assert "neighbour" not in found.headline
    assert found.answer.endswith("No loss to the neighbours is detectable.")


@pytest.mark.parametrize(
    ("batch", "share"),
    [((100, 100, 100, 25, 100, 25, 100, 100), 50), ((100, 60) * 4, 40)],
    ids=["jumps", "no spread"],
)
def test_a_loss_that_is_not_proved_is_named_but_not_claimed(invented, batch, share):
    found = summarise(invented(*GAIN, batch=batch))
    assert "neighbour" not in found.headline
    assert (
        f"As measured, minmax cost {share} % of neighbour batch's throughput; this run cannot" in found.answer
    )


def test_a_neighbour_that_lacks_a_figure_is_not_said_to_be_unharmed(invented):
    results = invented(*GAIN, batch=LOSS)
    results.trials[1].neighbours = {}
    assert summarise(results).answer.endswith("batch's throughput under minmax (not measured in every pair).")


def test_the_page_names_a_busy_neighbour_that_reports_nothing(invented):
    report(folder := invented(*GAIN).folder)
    assert "a cost to them would not show: batch.<" in (folder / "report.html").read_text()


def test_they_are_under_the_answer_and_in_the_tables(invented, rows_of, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    report(folder := invented(*GAIN, batch=LOSS).folder)
    assert (
        "batch throughput minmax worse 0.50" in " ".join(capsys.readouterr().out.split()).split("Against")[1]
    )
    vms, compared = rows_of(folder / "vms.csv"), rows_of(folder / "comparisons.csv")
    assert tuple(float(row["throughput"]) for row in vms if row["vm"] == "batch") == LOSS
    assert [(row["vm"], row["verdict"]) for row in compared if row["is_neighbour"] == "True"] == [
        ("batch", "worse")
    ]


def test_two_runs_compare_them_too(invented, capsys):
    first = invented(*GAIN, batch=LOSS, name="a").folder
    report(first, invented(*GAIN, batch=[each / 2 for each in LOSS], name="b").folder)
    assert "is worse in neighbour batch's throughput at 0.50" in " ".join(capsys.readouterr().out.split())
