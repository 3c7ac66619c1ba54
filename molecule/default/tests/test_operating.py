"""`doctor`, the metrics with their alerts and dashboard, and `impact`, on a real Nova and Prometheus."""

import json
import re
import shutil
import time
from datetime import UTC, datetime

import pytest
from playwright.sync_api import sync_playwright

from weighbridge.importers.prometheus import Prometheus
from weighbridge.paths import PROJECT
from weighbridge.workloads import definition
from weighbridge.workloads.job import Job

EXPORTERS = "prometheus-node-exporter cgroup-exporter"


@pytest.fixture(scope="module")
def ask(cloud):
    return lambda query: Prometheus.of(cloud).ask("query", query=query)


@pytest.fixture
def firing(ask):
    return lambda: {each["metric"]["alertname"] for each in ask('ALERTS{alertstate="firing"}')}


def test_doctor_finds_nothing_on_a_healthy_lab(weighbridge, cloud):
    done = weighbridge("doctor", "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["findings"]) == (0, [])
    for each in found["hosts"]:
        declared = cloud.computes[each["host"]]
        assert [each["capacity"][name] for name in ("cpu_cores", "ram_mb")] == [
            declared.cpu_cores,
            declared.ram_mb,
        ]
        assert None not in (*each["load"].values(), each["vms_measured"])


@pytest.mark.role(name="prometheus")
def test_every_query_of_the_dashboard_runs_and_the_schedulers_have_data(use_policy, place, ask, wait_until):
    use_policy("headroom")
    wait_until(
        lambda: ask("loadaware_vm_telemetry_up == 1 and count_over_time(loadaware_hosts[15s]) > 1"), "it ran"
    )
    before = float(ask("sum(loadaware_decisions_total)")[0]["value"][1])
    place()
    wait_until(lambda: ask(f"sum(loadaware_decisions_total) == {before + 1}"), "the decision was counted")
    panels = json.loads((PROJECT / "roles/prometheus/files/loadaware.json").read_bytes())["panels"]
    queries = [re.sub(r"\$__\w+", "5m", target["expr"]) for panel in panels for target in panel["targets"]]
    assert [each for each in queries if not ask(each) and not re.search("_move|_rebalancer", each)] == []
    assert ask("loadaware_hosts == 3 and loadaware_hosts_without_telemetry == 0")


@pytest.mark.long
def test_lost_scrapes_raise_the_right_alert_and_vms_still_boot(
    use_policy, cloud, on, firing, ask, place, weighbridge, wait_until
):
    use_policy("headroom")
    try:
        on("compute3").check_output(f"systemctl stop {EXPORTERS}")
        wait_until(firing, "an alert fired", 200)
        assert firing() == {"LoadAwareHostsWithoutTelemetry"}
        assert place().fault is None
        done = weighbridge("doctor")
        assert (done.returncode, done.stdout.splitlines()[0][-15:]) == (1, "names compute3."), done.stdout

        for host in cloud.computes:
            on(host).check_output(f"systemctl stop {EXPORTERS}")
        wait_until(lambda: firing() == {"LoadAwareNoTelemetry"}, "only the other alert fired", 200)
        assert place().fault is None
        wait_until(lambda: ask('loadaware_decisions_total{outcome="degraded"} > 0'), "that was counted")
        assert weighbridge("doctor").returncode == 2
    finally:
        for host in cloud.computes:
            on(host).check_output(f"systemctl start {EXPORTERS}")
    wait_until(lambda: not firing(), "the alert had cleared")


@pytest.mark.long
def test_impact_agrees_with_the_log_after_a_shadow_period(
    lab, fleet, place, scheduler_log, telemetry, weighbridge, wait_until, tmp_path
):
    def now():
        return datetime.now(UTC).isoformat()

    (guest := fleet.guest(fleet.launch("neighbour", "small", host="compute1"))).wait_for_ssh()
    lab.set_policy("headroom", {"shadow": "true"})
    since = now()
    vms = [place()]
    split = now()
    with Job(definition.load("cpu"), guest, 300, tmp_path / "load") as job:
        job.set_up()
        job.start()
        wait_until(lambda: (telemetry.current().load["compute1"]["cpu"] or 0) > 0.9, "compute1 was busy")
        vms += (place() for _ in range(6))
        time.sleep(45)
        done = weighbridge(
            "impact", f"--since={since}", f"--split={split}", f"--out={tmp_path}/out", "--json"
        )
    lab.set_policy("nova-default")
    assert done.returncode == 0, done.stderr

    logged = [re.search(r"with load (\S+), without (\S+)", scheduler_log(vm)).groups() for vm in vms]
    assert [novas for _, novas in logged] == [vm.host for vm in vms]
    found, differing = json.loads(done.stdout), sum(ours != novas for ours, novas in logged)
    assert (found["decisions"], found["differing"]) == ({"shadow": 7}, {"shadow": differing})
    [shadow] = found["comparisons"]
    assert shadow["observed"]["decisions"] == differing > 0
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, errors = browser.new_page(offline=True), []
        page.on("console", lambda message: errors.append(message.text))
        page.goto((tmp_path / "out/report.html").as_uri())
        assert page.locator("h1").inner_text() == found["headline"]
        assert "no proof" in page.locator(".overload").inner_text()
    assert errors == []
