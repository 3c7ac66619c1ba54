import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from weighbridge import cli
from weighbridge.cli.lab import build_image_through_sudo
from weighbridge.cli.progress import Stages
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import PROJECT


@pytest.fixture
def fails(monkeypatch, capsys):
    """Runs the command line as an ordinary user, and returns its exit code and its complaint."""
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(cli.signal, "signal", lambda *handler: None)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["weighbridge", *line.split()])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, capsys.readouterr().err

    return run


@pytest.mark.parametrize("line", ["run", "up", "down", "status", "shell", "policy set minmax", "calibrate"])
def test_without_root_the_command_to_run_is_given(fails, line):
    code, complaint = fails(line)
    assert code == 1
    assert complaint.endswith(f"Run: sudo ./weighbridge {line}\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("up -i nowhere", "the inventory nowhere does not exist"),
        ("policy set fastest", "unknown policy 'fastest': choose from nova-default"),
        (
            "run slow",
            "slow: no such file; the kit's campaigns: burst, database, forced, no-contention, quick",
        ),
        ("run unixbench", "unixbench needs UnixBench, which the kit lacks. Add --unixbench https://"),
        ("run unixbench --unixbench absent.tar.gz", "absent.tar.gz: No such file"),
        (f"run unixbench --unixbench /dev/null --unixbench-sha256 {'0' * 64}", "has the SHA-256 e3b0c442"),
        ("run burst --resume", "has no run of burst to resume"),
        ("import cloud --out x --cloud prod", "--cloud prod needs --prometheus"),
        ("import cloud --out x -i . --cloud prod", "give either --inventory, or --cloud and --prometheus"),
    ],
)
def test_a_wrong_argument_is_named_before_root_is_asked_for(fails, line, cause):
    code, complaint = fails(line)
    assert code == 2
    assert cause in complaint


@pytest.mark.parametrize(
    ("state", "sudo", "terminal", "expected"),
    [
        ("cached", "false", True, []),
        ("missing", "false", True, ["asked"]),
        ("missing", "true", True, ["failed"]),
        ("wrong inventory", "false", True, ["failed"]),
        ("missing", "false", False, ["failed", "Run this in a terminal"]),
    ],
)
def test_case_66_sudos_password_is_asked_for_once_and_only_where_it_helps(
    monkeypatch, fake_programs, state, sudo, terminal, expected
):
    def build(ask_for_password=False):
        if ask_for_password:
            said.append("asked")
        elif state != "cached":
            raise WeighbridgeError("failed")

    refusals = {"logins": ["not known yet"], "rest": ["a mistake"] * (state == "wrong inventory")}
    said, testbed = [], SimpleNamespace(refusals=refusals)
    fake_programs({"sudo": sudo})
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: terminal))
    try:
        build_image_through_sudo(SimpleNamespace(build_guest_image=build, testbed=testbed), Stages())
    except WeighbridgeError as error:
        said += str(error).splitlines()
    assert all(part in line for part, line in zip(expected, said, strict=True))


def test_a_campaign_starts_without_importing_nova():
    # Nova takes seconds to import, and its libraries print deprecations that are not the user's.
    program = "import sys, weighbridge.cli, weighbridge.campaign.runner; print('nova' in sys.modules)"
    done = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\n", "")


def test_the_launcher_keeps_bytecode_in_its_cache_whatever_the_environment_says(tmp_path):
    (tmp_path / "example.py").touch()
    script = 'source "$0/scripts/environment.sh"; "$1" -c "import example"'
    variables = {"PYTHONDONTWRITEBYTECODE": "1", "WEIGHBRIDGE_CACHE": str(tmp_path / "cache")}
    subprocess.run(["bash", "-c", script, PROJECT, sys.executable], cwd=tmp_path, env=os.environ | variables)
    [kept] = tmp_path.rglob("example.*.pyc")
    assert kept.is_relative_to(tmp_path / "cache")
