"""The manual's commands, links and generated pages."""

import glob
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import typer.main
from manual import write_files
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.paths import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md")), *sorted(PROJECT.glob("roles/*/*.md"))]
OFFLINE = (
    "init",
    "check",
    "replay",
    "admission",
    "generate",
    "report",
    "import bitbrains",
    "topology show",
    "policy pack",
    "advise scenarios",
)
TOO_SLOW = ["admission", "study"]  # a minute or more; tests/admission runs a smaller study
BITBRAINS = (
    "Timestamp [ms];CPU cores;CPU usage [%];Memory capacity provisioned [KB];Memory usage [KB];"
    "Disk read throughput [KB/s];Disk write throughput [KB/s];"
    "Network received throughput [KB/s];Network transmitted throughput [KB/s]\n"
    "1375308176;2;10;8388608;1308620;0;1;11;27\n"
)


def commands(page):
    """Each as its words, and whether it needs no cloud."""
    found = re.findall(r"(?m)^    (sudo )?(?:\./)?weighbridge (.*)", page.read_text("utf-8"))
    return [(shlex.split(line, comments=True), not sudo and line.startswith(OFFLINE)) for sudo, line in found]


def pages(with_what):
    return pytest.mark.parametrize("page", filter(with_what, PAGES), ids=lambda page: page.name)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """With the files that the examples suppose."""
    monkeypatch.chdir(tmp_path)
    for name in ("DIR", "DIR1", "DIR2"):
        shutil.copytree(PROJECT / "tests/formats/1/results", name)
    shutil.copytree(PROJECT / "tests/formats/1/scenario", "scenarios/first")
    shutil.copy(PROJECT / "benchmarks/scenarios/order-grouped.yml", "my-fleet.yml")
    Path("rnd/2013-8").mkdir(parents=True)
    Path("rnd/2013-8/1.csv").write_text(BITBRAINS)
    shutil.make_archive("rnd", "zip", base_dir="rnd")


@pages(lambda page: any(is_offline for _, is_offline in commands(page)))
def test_the_offline_commands_work(page, readers_folder):
    write_files(page, Path())
    for words in (words for words, is_offline in commands(page) if is_offline and words != TOO_SLOW):
        expanded = [each for word in words for each in glob.glob(word) or [word]]  # noqa: PTH207
        done = CliRunner().invoke(app, expanded, catch_exceptions=False)
        assert done.exit_code == 0, (words, done.output)


@pages(commands)
def test_every_command_has_the_flags_that_it_is_shown_with(page):
    for words, _ in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context(command.name, words).args == []


@pages(bool)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.is_file()
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_references_are_up_to_date():
    generated = runpy.run_path(str(PROJECT / "scripts/references.py"))["pages"]()
    assert {path: path.read_text("utf-8") for path in generated} == generated, "run scripts/generate"
