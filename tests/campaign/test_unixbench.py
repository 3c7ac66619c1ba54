import json
import shutil
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from weighbridge.cli import app
from weighbridge.errors import WeighbridgeError
from weighbridge.paths import PROJECT
from weighbridge.workloads import unixbench, unixbench_run, unixbench_source

REPORTS = PROJECT.parent / "shared" / "unixbench"
STAND_IN = str(PROJECT / "tests/stand-in")
needs_a_compiler = pytest.mark.skipif(
    not all(map(shutil.which, ("gcc", "make", "perl"))), reason="gcc, make or perl is absent"
)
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


@needs_a_compiler
def test_the_stand_in_is_built_run_and_named_as_such(run, tmp_path, out, monkeypatch):
    monkeypatch.setattr(unixbench_run, "FOLDER", str(tmp_path / "o p t"))
    archive, said = unixbench_source.fetch(STAND_IN), []

    found = run(keys={"unixbench": "required"}, unixbench=archive, progress=said.append)

    (score,) = found.trials[0].unixbench["../db"]
    assert (found.run.unixbench, score.copies, list(score.tests)) == (
        archive.program,
        1,
        ["Reading the clock"],
    )
    assert any(line.endswith("in ../db: test 1, Reading the clock") for line in said)
    assert "<h2>Stand-in for UnixBench" in (out / "report.html").read_text()
    assert "Stand-in for UnixBench,1,minmax,../db" in (out / "unixbench.csv").read_text()


@pytest.fixture
def alone(cloud, fake_ssh, tmp_path, monkeypatch):
    """The command, on a fake lab whose guests' scratch folder is tmp_path/scratch."""
    fake_lab = SimpleNamespace(cloud=lambda: cloud, campaign=nullcontext, claim=list, enter=list)
    monkeypatch.setattr("weighbridge.cli.unixbench.open_testbed", lambda *_: fake_lab)
    monkeypatch.setattr("weighbridge.cli.unixbench._SCRATCH", str(tmp_path / "scratch"))

    def alone(*arguments, source=STAND_IN):
        return CliRunner().invoke(app, ["unixbench", "--from", source, *arguments], catch_exceptions=False)

    return alone


@needs_a_compiler
def test_alone_it_runs_in_the_vm_of_that_name_and_leaves_it_as_it_was(alone, apis, tmp_path):
    apis.add("db1", [])
    apis.add("db.", [])

    done = alone("db.", "--json", "--copies", "2")

    found = json.loads(done.stdout)
    assert (found["host"], found["measured_on"]) == ("compute2", "emulated")
    assert (found["program"]["label"], [s["copies"] for s in found["scores"]]) == (
        "Stand-in for UnixBench",
        [2],
    )
    assert "test 1, Reading the clock, 2 at once" in done.stderr
    assert (apis.names(), apis.requests, list((tmp_path / "scratch").iterdir())) == (["db1", "db."], [], [])


@needs_a_compiler
def test_alone_it_starts_a_vm_that_is_missing_and_deletes_it(alone, apis):
    apis.add("other", [])
    done = alone("new")
    assert "Stand-in for UnixBench in new, an emulated guest on compute2: Stand-in index " in done.stdout
    assert ([each["server"]["name"] for each in apis.requests], apis.names()) == (["new"], ["other"])


@needs_a_compiler
def test_a_build_that_fails_says_why_and_leaves_no_vm(alone, apis, tmp_path):
    broken = shutil.copytree(STAND_IN, tmp_path / "broken")
    (broken / "UnixBench/src/count.c").write_text("#error half a file")
    with pytest.raises(WeighbridgeError, match=r"(?s)new: building Stand-in.*half a file"):
        alone("new", source=str(broken))
    assert apis.names() == []


def test_a_vm_that_cannot_be_used_is_named_and_kept(alone, apis, fake_ssh):
    first, second = apis.add("twin", []), apis.add("twin", [])
    with pytest.raises(WeighbridgeError, match=f"2 VMs are named 'twin'.*{first}, {second}"):
        alone("twin")
    apis.servers[first]["status"] = "SHUTOFF"
    with pytest.raises(WeighbridgeError, match="twin is SHUTOFF"):
        alone(first)
    fake_ssh.with_suffix(".down").touch()
    with pytest.raises(WeighbridgeError, match=r"must let root in with the key pair kit.*No route"):
        alone(second)
    assert apis.names() == ["twin", "twin"]
