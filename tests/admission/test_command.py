import csv
import json
import shutil

import jsonschema
import pytest
import yaml
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

from weighbridge.admission import Request, definition, requests
from weighbridge.cli import app
from weighbridge.errors import InputError

OFFERS = [{"name": "=one", "speed": 1, "price_per_h": 0.1, "startup_s": 10}]
CLEAN = (
    "request,submit_s,deadline_s,length,budget,deadline_kind\n<script>,0,100,50,0.5,soft\nb,5,200,50,1,hard\n"
)
SWF_REST = " -1" * 14


def weighbridge(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "200"})


def test_the_bare_command_compares_all_five(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = weighbridge("admission")
    [folder] = (tmp_path / "results").iterdir()
    found = json.loads((folder / "summary.json").read_text())
    assert (done.exit_code, found["measured_on"], len(found["points"])) == (0, "simulated", 5)
    assert {(each["baseline"], each["differences"]["cost"]["pairs"]) for each in found["comparisons"]} == {
        ("MinResTime", 5),
        ("StaticGreedy", 5),
    }


@pytest.mark.parametrize("path", sorted(definition.SHIPPED.glob("*.yml")), ids=lambda path: path.stem)
def test_every_shipped_campaign_passes_check_and_fits_the_published_schema(path):
    assert "this admission campaign passes" in weighbridge("check", path).stdout
    schema = json.loads((definition.SHIPPED.parent / "admission.schema.json").read_text())
    assert schema == definition.AdmissionFile.model_json_schema(), "run scripts/generate"
    jsonschema.validate(yaml.safe_load(path.read_text()), schema)


def test_a_study_repeats_with_its_seed_and_its_report_is_rebuilt_from_the_folder(write, tmp_path):
    path = write(repetitions=2, requests={"count": 30}, study={"speed": [0.5, 1]}, algorithms=["ProfRS"])
    for command, out in ("admission", "a"), ("run", "b"):
        assert weighbridge(command, path, "--out", tmp_path / out).exit_code == 0
    table = (tmp_path / "a/trials.csv").read_text()
    (tmp_path / "b/trials.csv").unlink()
    assert weighbridge("report", tmp_path / "b").exit_code == 0
    assert (tmp_path / "b/trials.csv").read_text() == table
    assert [row["missed"] != "0" for row in csv.DictReader(table.splitlines())] == [False, True] * 2
    with pytest.raises(InputError, match="holds earlier results"):
        weighbridge("admission", path, "--out", tmp_path / "a")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffMy jobs\r\n\r\n"
        + CLEAN.replace(",", ";").replace("0.5", "0,5").replace("\n", "\r\n")
        + ";;;;;\r\n",
        CLEAN.replace("submit_s", "Submit S")
        .replace("soft", "Soft")
        .replace(",hard", ",")
        .replace(",", "\t"),
    ],
)
def test_a_csv_reads_as_people_save_it(write, text):
    assert requests.of(definition.load(write("r.csv", text)), 1) == (
        [Request("<script>", 0, 100, 50, 0.5, soft=True), Request("b", 5, 200, 50, 1)],
        [],
    )


def test_a_workload_log_gives_times_and_lengths_and_names_what_it_lacks(write):
    log = f"; Version: 2.2\n\n7 1000 5 60{SWF_REST}\n8 1010 5 -1{SWF_REST}\n9 1030 0 90{SWF_REST}\n"
    found, notes = requests.of(definition.load(write("log.swf", log)), 1)
    assert [(each.name, each.submit_s, each.length) for each in found] == [("7", 0, 60), ("9", 30, 90)]
    assert notes == ["log.swf: 1 of 3 jobs have no submit or run time, and are left out"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"file": "r.csv", "text": CLEAN.replace("b,5", "<script>,5")},
            "row 3: the request '<script>' is given twice",
        ),
        ({"file": "r.csv", "text": CLEAN.replace(",50,1", ",0,1")}, "row 3: length is 0"),
        ({"file": "r.csv", "text": CLEAN.replace(",50,1", ",50,")}, "row 3: budget is empty"),
        ({"file": "r.csv", "text": CLEAN.replace("hard", "firm")}, "write hard or soft"),
        ({"file": "r.csv", "text": CLEAN.replace("budget", "price")}, "missing column budget"),
        ({"file": "r.csv", "text": CLEAN.splitlines()[0]}, "it holds no request"),
        ({"file": "r.csv", "text": CLEAN, "repetitions": 2}, "every repetition would be the same"),
        (
            {"file": "r.csv", "text": CLEAN + "Total,5,300,100,1.5,\n"},
            "row 4: 'Total' looks like a row of sums",
        ),
        ({"file": "l.swf", "text": "1 0 0 5"}, "line 1: 4 fields"),
        ({"file": "l.swf", "text": f"1 0 0 nan{SWF_REST}"}, "must be numbers"),
        ({"requests": {"file": "gone.csv"}}, "No such file"),
        ({"offers": OFFERS * 2}, "offers: '=one' is given 2 times"),
        ({"study": {"luck": [1]}}, "study.luck"),
        ({"live": {}}, "cannot be StaticGreedy"),
        ({"live": {"policies": ["best"]}, "algorithms": ["ProfRS"]}, "best"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(write, tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        weighbridge("admission", write(**keys), "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_report_is_drawn_offline_and_names_stay_text(write, tmp_path):
    weighbridge("admission", write("r.csv", CLEAN, study={"budget": [0.5, 2]}), "--out", tmp_path / "out")
    assert "'=one" in (tmp_path / "out/vms.csv").read_text()
    errors = []
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet).new_page(
            offline=True
        )
        page.on("console", lambda message: errors.append(message.text))
        page.goto((tmp_path / "out/report.html").as_uri())
        assert [chart.bounding_box()["height"] > 200 for chart in page.locator("svg.chart").all()] == [
            True
        ] * 2
        assert "Simulated" in page.locator(".masthead").inner_text()
    assert errors == []
