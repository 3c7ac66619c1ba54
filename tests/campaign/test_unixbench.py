import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import PROJECT
from weighbridge.workloads import definition, unixbench

REPORTS = PROJECT.parent / "shared" / "unixbench"
# Invented, in the layout of a report.
ONE_COPY = """\
2 CPUs in system; running 1 parallel copy of tests

Shell Scripts (1 concurrent)          424.0 lpm   (60.0 s, 2 samples)

System Benchmarks Partial Index     BASELINE    RESULT   INDEX
Shell Scripts (1 concurrent)            42.4     424.0   100.0
Shell Scripts (16 concurrent)            ---      20.0     ---
                                                      ========
System Benchmarks Index Score (Partial Only)             100.0
"""


@pytest.mark.skipif(not REPORTS.is_dir(), reason="the UnixBench reports of ../shared are absent")
def test_real_reports_give_their_scores():
    for case in json.loads((REPORTS / "expected.json").read_text()):
        done = CliRunner().invoke(app, ["import", "unixbench", str(REPORTS / case["file"])])
        tests = [score.pop("tests") for score in case["expected"]]
        assert (json.loads(done.stdout), done.exit_code) == (case["expected"], 0 if tests else 1)
        assert [
            len(score.tests) for score in unixbench.parse((REPORTS / case["file"]).read_text()).scores
        ] == tests


@pytest.mark.parametrize(
    "text",
    [
        ONE_COPY,
        ONE_COPY.replace("\n", "\r\n"),
        f"perl: warning: Setting locale failed.\n\tLANG = en_US\n{ONE_COPY}",
    ],
)
def test_case_18_warnings_and_unknown_rows_do_not_matter(text):
    (score,) = unixbench.scores(text)
    assert (score.copies, score.index, score.partial) == (1, 100, True)
    assert score.tests == {"Shell Scripts (1 concurrent)": 100}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f"{ONE_COPY}64 CPUs in system; running 64 parallel copies of tests\n",
            "with 64 copies has no score",
        ),
        (f'{ONE_COPY}*****\nRun: "Pipe": no\nmemory; aborting\n', 'aborted: "Pipe": no memory'),
        ("", "no index score"),
    ],
)
def test_case_18_part_of_a_run_is_a_failure(text, cause):
    with pytest.raises(WeighbridgeError, match=cause):
        unixbench.scores(text)


def test_the_role_pins_the_release_that_reports_name():
    defaults = (PROJECT / "roles/unixbench/defaults/main.yml").read_text().split()
    assert {unixbench.URL, unixbench.SHA256} <= set(defaults)


@pytest.mark.skipif(not all(map(shutil.which, ("gcc", "make", "perl"))), reason="gcc, make or perl is absent")
def test_the_stand_in_is_built_run_and_named_as_such(run, testbed, tmp_path, out):
    shutil.copytree(PROJECT / "tests/stand-in", tmp_path / "opt")
    script = definition.load("unixbench").inside.replace("/var/tmp", str(tmp_path))
    workload = {"format": 1, "description": "", "inside": script.replace("/opt/unixbench", f"{tmp_path}/opt")}
    (tmp_path / "workloads").mkdir()
    (tmp_path / "workloads/unixbench.yml").write_text(json.dumps(workload))

    found = run(keys={"unixbench": "required"}, unixbench=unixbench.Archive(Path("unused"), "0" * 64))

    (score,) = found.trials[0].unixbench["../db"]
    assert (testbed.installed, score.copies, list(score.tests)) == ([["127.0.0.1"]], 1, ["Reading the clock"])
    assert "<h2>Stand-in for UnixBench" in (out / "report.html").read_text()
    assert "Stand-in for UnixBench,1,minmax,../db" in (out / "unixbench.csv").read_text()
