from pathlib import Path

import pytest
from typer.testing import CliRunner

from weighbridge import __version__
from weighbridge.cli import app, init
from weighbridge.errors import InputError


def weighbridge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_new_project_passes_check_and_is_never_overwritten(tmp_path):
    mine = tmp_path / "My lab"
    assert weighbridge("init", mine).exit_code == 0
    assert 'testbed_name: "my-lab"' in (mine / "inventory/group_vars/all/testbed.yml").read_text()
    done = weighbridge("check", mine)
    assert (done.exit_code, done.stdout.count(" passes"), done.stderr) == (0, 3, "")
    with pytest.raises(InputError, match="exists already"):
        weighbridge("init", mine)


@pytest.mark.parametrize(
    ("folder", "name"), [("2026 Größe", "gr-e"), ("実験", "lab"), ("a" * 23 + "-b", "a" * 23)]
)
def test_any_folder_gives_a_name_that_a_testbed_may_have(folder, name):
    assert init.testbed_name(Path(folder)) == name


def test_the_version_needs_no_command():
    assert weighbridge("--version").stdout == f"weighbridge {__version__}\n"
