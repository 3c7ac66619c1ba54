import json

import pytest

from weighbridge.cli.report import report
from weighbridge.errors import InputError


def test_a_moved_folder_is_enough_for_a_report(invented, tmp_path, capsys):
    folder = invented(4, None).folder.rename(tmp_path / "moved")
    report(folder)
    assert capsys.readouterr().out.endswith(f"Report: {folder}/report.html\n")
    assert "No valid host &lt;b&gt;" in (folder / "report.html").read_text()
    assert json.loads((folder / "summary.json").read_text())["measured_on"] == "emulated"


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a results folder"):
        report(tmp_path)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", '"format": 1', '"format": 2', r"run\.json: format"),
        ("trials/01/trial.json", "}", "", r"trial\.json: Invalid JSON"),
        ("trials/01/host_load.csv", "0.3", "high", r"host_load\.csv: 1\.load"),
    ],
)
def test_a_damaged_or_newer_file_is_named(invented, file, old, new, message):
    folder = invented(4).folder
    (folder / file).write_text((folder / file).read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        report(folder)


def test_the_report_has_what_differed_between_the_arms_and_from_the_defaults(invented):
    report(folder := invented(4, 6).folder)
    page = (folder / "report.html").read_text()
    assert "<pre>host_subset_size = 2</pre>" in page
    assert "history_window = 30" in page


def test_a_name_is_no_formula_in_a_spreadsheet(invented, rows_of):
    report(folder := invented(4, 2, web_name="=1+1").folder)
    rows = rows_of(folder / "comparisons.csv")
    assert [row["vm"] for row in rows] == ["database", "database", "'=1+1", "'=1+1"]
    assert float(rows[0]["difference"]) == -2
    assert ",'=1+1," in (folder / "vms.csv").read_text()


def test_two_runs_are_compared(invented, capsys):
    first = invented(4, 6, 4.2, 6.1, 4.1, 6.05, 4.1, 6.05, name="a").folder
    second = invented(4.1, 12, 4, 12.2, 4.1, 12.1, 4, 12.1, 4, 12.1, name="b").folder
    report(first, second)
    assert (
        "differs: against the first run, minmax is better in database throughput at 2.00"
        in capsys.readouterr().out
    )
    found = json.loads((second / "two-runs.json").read_text())
    assert found["settings"] == {"campaign.repetitions": ["4", "5"]}
    assert found["changes"][1]["difference"]["mean"] == pytest.approx(12.1 - 6.05)
    assert "campaign.repetitions" in (second / "two-runs.html").read_text()


def test_runs_with_nothing_in_common_are_refused(invented):
    with pytest.raises(InputError, match="no complete trial"):
        report(invented(4, name="a").folder, invented(None, 4, name="b").folder)
