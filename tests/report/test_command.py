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
