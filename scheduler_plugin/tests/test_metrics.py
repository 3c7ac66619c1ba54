"""What the plugin counts, and the alerts on that."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from nova import objects

from nova_loadaware import decisions
from nova_loadaware.rebalancing import metrics as of_moves
from nova_loadaware.rebalancing.rebalancer import Turn
from nova_loadaware.scheduling import metrics, scoring
from nova_loadaware.scheduling.metrics import Metrics
from nova_loadaware.state.journal import Entry
from nova_loadaware.state.metrics_file import MetricsFile

SHIPPED = Path(__file__).parents[2] / "roles/prometheus/files"
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


@pytest.fixture
def written(tmp_path):
    file = MetricsFile(tmp_path / "loadaware_scheduler.prom", metrics.FAMILIES)
    return lambda: {name.removeprefix("loadaware_"): value for name, value in file.read().items()}


@pytest.fixture
def unequal(cloud):
    """Nova prefers `large`, and load prefers `idle`."""
    cloud.measure("large", cpu=0.95)
    cloud.measure("idle")
    return [cloud.host("large", size=2), cloud.host("idle")]


def test_workers_add_up_by_outcome_and_agree_with_what_is_kept(cloud, unequal, written, tmp_path):
    monitors = {"by_load": cloud.monitor(), "shadow": cloud.monitor(shadow=True)}
    cloud.source.samples.clear()
    for monitor in (*monitors.values(), monitors["by_load"], cloud.monitor()):
        with cloud.scheduler("headroom", monitor) as worker:
            worker.weigh(unequal, cloud.request())
            worker.weigh(unequal, cloud.request({"loadaware:ignore_load": "true"}))
            worker.publish()
    counts = {"by_load": 2, "shadow": 1, "degraded": 1, "opted_out": 4}
    assert {each: written()[f'decisions_total{{outcome="{each}"}}'] for each in counts} == counts
    assert [written()[f'differing_decisions_total{{outcome="{each}"}}'] for each in monitors] == [2, 1]
    assert (
        written()['decision_duration_seconds_bucket{le="+Inf"}']
        == written()["decision_duration_seconds_count"]
        == 8
    )
    assert written()["last_sample_timestamp_seconds"] == cloud.now - 10
    kept = decisions.exported(tmp_path, 0)["decisions"]
    assert [(each["by_load"], each["novas"]) for each in kept if each["outcome"] == "shadow"] == [
        ("idle", "large")
    ]
    assert len(kept) == 8


def test_a_fault_and_a_refusal_are_counted(cloud, unequal, written, monkeypatch):
    monkeypatch.setattr(scoring, "points_for", None)
    with cloud.scheduler("minmax+filter") as worker:
        worker.filter(unequal, spec := cloud.request())
        worker.weigh(unequal, spec)
        worker.publish()
    assert (written()["faults_total"], written()["filter_refusals_total"]) == (1, 1)


def test_hosts_without_telemetry_are_counted_before_any_request(cloud, unequal, written, tmp_path):
    Metrics(tmp_path, cloud.monitor(), lambda: ["large", "idle.example", "dark"]).publish(None)
    assert (written()["hosts"], written()["hosts_without_telemetry"]) == (3, 1)


def test_a_folder_that_cannot_be_written_changes_no_weight_and_loses_no_count(
    cloud, unequal, written, tmp_path
):
    (blocked := tmp_path / "loadaware_scheduler.partial").mkdir()
    with cloud.scheduler("minmax") as worker:
        for _ in range(3):
            assert worker.weigh(unequal, cloud.request())[0].obj.host == "idle"
            worker.publish()
        blocked.rmdir()
        worker.publish()
    assert written()['decisions_total{outcome="by_load"}'] == 3
    assert sum(line.startswith("Metrics are not kept") for line in cloud.logged("WARNING")) == 1


def test_a_damaged_file_starts_again(cloud, unequal, written, tmp_path):
    (tmp_path / "loadaware_scheduler.prom").write_bytes(b"\xff rubbish")
    Metrics(tmp_path, cloud.monitor(), None).publish(None)
    assert written()["heartbeat_timestamp_seconds"] > 0


def test_the_outcomes_are_bounded_and_say_when_some_made_way(cloud, unequal, tmp_path):
    with cloud.scheduler("minmax", cloud.monitor(record_mb=0.005)) as worker:
        for _ in range(9):
            worker.weigh(unequal, cloud.request())
    kept = decisions.exported(tmp_path, 0)
    assert (len(kept["decisions"]), kept["complete_since"]) == (5, cloud.now)


@pytest.mark.parametrize(("live", "winner"), [((), "a"), ("ab", "b"), ("bc", "a"), ("abc", "c")])
def test_in_shadow_mode_load_decides_within_a_live_aggregate_that_nova_chose(cloud, live, winner):
    aggregate, hosts = objects.Aggregate(metadata={"loadaware:live": "true"}), []
    for name, size, cpu in (("a", 3, 0.95), ("b", 2, 0.8), ("c", 2, 0.05)):
        cloud.measure(name, cpu=cpu)
        hosts.append(cloud.host(name, size, aggregates=[aggregate] * (name in live)))
    assert cloud.rank("headroom", hosts, monitor=cloud.monitor(shadow=True))[0] == winner


@needs_promtool
def test_the_files_are_in_prometheuss_format_and_naming(cloud, unequal, tmp_path):
    Metrics(tmp_path, cloud.monitor(), lambda: ["idle"]).publish(None)
    moved = Entry(0, "vm", "vm", "a", "b", "cpu_cores", 1, 0, 1, 1, "moved")
    of_moves.publish(tmp_path, Turn(moves=[moved], settled=[moved]), is_service=True)
    text = "".join(path.read_text() for path in tmp_path.glob("*.prom"))
    assert 'loadaware_moves_total{result="moved"} 2.0' in text
    subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)


@needs_promtool
def test_the_alerts_fire_when_they_should_and_only_then():
    subprocess.run(["promtool", "test", "rules", Path(__file__).with_name("alerts.yml")], check=True)


def test_the_alerts_and_the_dashboard_name_only_metrics_that_exist():
    families = metrics.FAMILIES.keys() | of_moves.FAMILIES.keys()
    panels = json.loads((SHIPPED / "loadaware.json").read_bytes())["panels"]
    queries = " ".join(target["expr"] for panel in panels for target in panel["targets"])
    rules = (SHIPPED / "loadaware.rules").read_text()
    shown, alerted = (
        set(re.findall(r"(loadaware_\w+?)(?:_bucket|_sum|_count)?\b(?!\.prom)", text))
        for text in (queries, rules)
    )
    assert alerted <= families == shown | alerted
    assert rules.count("- alert:") == rules.count("action:")
