"""formats/1 holds files as stored at format 1. Never edit them: every later release must open them."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.errors import InputError

STORED = Path(__file__).parent / "formats" / "1"


def weighbridge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def make_newer(path):
    text = path.read_text()
    path.write_text(
        text.replace("format: 1", "format: 2")
        .replace('"format": 1', '"format": 2')
        .replace('"format":1', '"format":2')
    )


def test_stored_inputs_pass_and_newer_ones_are_refused_by_name(stored):
    inputs = [stored / name for name in ("inventory", "campaign.yml", "admission.yml", "scenario")]
    assert weighbridge("check", *inputs).exit_code == 0
    for name in (
        "inventory/group_vars/all/testbed.yml",
        "campaign.yml",
        "admission.yml",
        "scenario/scenario.yml",
    ):
        make_newer(stored / name)
    for verdict in json.loads(weighbridge("check", "--json", *inputs).stdout):
        [error] = verdict["errors"]
        assert ("format" in error, "Weighbridge" in error) == (True, True)


@pytest.mark.parametrize(
    ("manifest", "table", "row"),
    [
        ("results/run.json", "vms.csv", "1,1,minmax,complete,web,compute4,"),
        ("admission-results/admission.json", "trials.csv", "1,nova-default,1,,1.0,,4,4,0,0,1,"),
    ],
)
def test_stored_results_give_their_report_and_newer_ones_are_refused(stored, manifest, table, row):
    folder = (stored / manifest).parent
    assert weighbridge("report", folder).exit_code == 0
    assert row in (folder / table).read_text()
    make_newer(stored / manifest)
    with pytest.raises(InputError, match="format: 2 is newer"):
        weighbridge("report", folder)
