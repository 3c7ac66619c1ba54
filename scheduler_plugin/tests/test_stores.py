"""The same series give the same loads from VictoriaMetrics as from Prometheus, and from replicas as from one.

`scripts/test stores` fetches VictoriaMetrics. Without it, only Prometheus's cases run.
"""

import contextlib
import json
import math
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

from nova_loadaware import guest_queries
from nova_loadaware.arithmetic.roster import key
from nova_loadaware.guest_source import PrometheusGuests
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import TelemetryError
from nova_loadaware.telemetry.clock import PrometheusClock
from nova_loadaware.telemetry.doubts import Doubts
from nova_loadaware.telemetry.prometheus_client import Client, QueryRejectedError

REAL_HOSTS = run_path(str(Path(__file__).with_name("test_real_hosts.py")))
FLEET, SERVER, END, scraped = (REAL_HOSTS[name] for name in ("FLEET", "SERVER", "END", "scraped"))
guest_series = run_path(str(Path(__file__).with_name("test_guests.py")))["series"]
STORES = ["prometheus", "victoria_metrics"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while True:
        with contextlib.suppress(OSError):
            if condition():
                return
        assert time.monotonic() < deadline
        time.sleep(0.05)


def call(url, body=None):
    with urllib.request.urlopen(url, body, timeout=60) as response:
        return response.read()


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """Call it with one of VictoriaMetrics's programs and its flags. It returns the address."""
    for program in ("victoria-metrics", "vmauth"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed; `scripts/test stores` fetches it")

    def started(program, *flags):
        with socket.create_server(("127.0.0.1", 0)) as free:  # it does not say which port it took for 0
            port = free.getsockname()[1]
        command = [program, f"-httpListenAddr=127.0.0.1:{port}", "-loggerLevel=ERROR", *flags]
        server = running.enter_context(subprocess.Popen(command, cwd=tmp_path_factory.mktemp(program)))
        running.callback(server.terminate)
        wait_for(
            lambda: server.poll() is not None or not socket.create_connection(("127.0.0.1", port)).close()
        )
        assert server.poll() is None
        return f"http://127.0.0.1:{port}"

    with contextlib.ExitStack() as running:
        yield started


@pytest.fixture(scope="module")
def victoria_metrics(start):
    """As real_prometheus. Whatever bears on an answer is at its default."""

    def serve(lines):
        url, lines = (
            start("victoria-metrics", "-retentionPeriod=50y", "-memory.allowedBytes=200MB"),
            list(lines),
        )
        call(f"{url}/api/v1/import/prometheus", "".join(f"{line}000\n" for line in lines).encode())

        def is_stored():
            call(f"{url}/internal/force_flush")
            rows = call(f"{url}/api/v1/export?match[]={{instance!=''}}&start=1").splitlines()
            return sum(len(json.loads(row)["values"]) for row in rows) == len(lines)

        wait_for(is_stored)
        return f"{url}/prometheus"

    return serve


@pytest.fixture(scope="module")
def prometheus(real_prometheus):
    return real_prometheus


@pytest.fixture(scope="module", params=STORES)
def store(request):
    return request.getfixturevalue(request.param)


def time_of(line):
    return int(line.rpartition(" ")[2])


def replica(name, lines, earlier_s=0, until=math.inf):
    for line in lines:
        if time_of(line) <= until:
            series = line.rpartition(" ")[0].replace("{", f'{{replica="{name}",', 1)
            yield f"{series} {time_of(line) - earlier_s}"


def source(url, **options):
    return PrometheusSource(Settings(prometheus_url=url, prometheus_timeout=120, **options))


def refreshed(url, now, **options):
    settings = Settings(prometheus_url=url, prometheus_timeout=120, **options)
    (monitor := Monitor(PrometheusSource(settings), settings, lambda: now)).refresh()
    assert (monitor.snapshot.problem, [d for d in monitor.doubts.take() if "hardware" in d]) == (None, [])
    return monitor


def measures(url, steps):
    batch = source(url).fetch(END - 60 * steps, END, 60)
    assert batch.problem is None
    return {
        (sample.host, sample.time, name): value
        for sample in batch.samples
        for name, value in sample._asdict().items()
    }


def hardware(url):
    found = source(url).hardware(END)
    cpus = source(url).cpu_loads(END, list(found))
    return {
        (host, name): value
        for host, each in found.items()
        for name, value in (each._asdict() | cpus.get(host, {})).items()
    }


# Each store has its own rate for a counter that fell.
STEADY = {name: host for name, host in FLEET.items() if not any(map(callable, host.values()))}


@pytest.fixture(scope="module")
def fleet(victoria_metrics, prometheus):
    return [serve(scraped(FLEET)) for serve in (victoria_metrics, prometheus)]


@pytest.mark.parametrize("steps", [1, 5])
def test_every_kind_of_host_has_the_same_load(fleet, steps):
    theirs, expected = (
        {at: value for at, value in measures(url, steps).items() if at[0] not in FLEET.keys() - STEADY}
        for url in fleet
    )
    assert len({host for host, *_ in expected}) == len(STEADY)
    assert theirs == pytest.approx(expected, abs=1e-6)


def test_and_the_same_hardware(fleet):
    theirs, expected = map(hardware, fleet)
    assert expected["server", "cpus"] == 16
    assert theirs == pytest.approx(expected, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("name", ["rebooted", "cpu-glitch", "disk-glitch", "net-glitch"])
def test_a_counter_that_fell_gives_no_false_load(fleet, name):
    hosts = refreshed(fleet[0], END + 3).snapshot.hosts
    assert hosts[name].loads == pytest.approx(hosts["server"].loads, rel=0.3)


@pytest.fixture(scope="module")
def replicated(store):
    """Copies of one server, which differ in who scraped them, and until when."""

    def lines(name):
        return list(scraped({name: SERVER}))

    return store(
        [
            *lines("once"),
            *replica("a", lines("twice")),
            *replica("b", lines("twice"), earlier_s=20),
            *replica("a", lines("one-left")),
            *replica("b", lines("one-left"), earlier_s=20, until=END - 120),
            *replica("a", lines("stopped"), until=END - 120),
        ]
    )


@pytest.mark.parametrize("name", ["twice", "one-left"])
def test_replicas_count_once_in_a_hosts_load_and_hardware(replicated, name):
    for found in (measures(replicated, 3), hardware(replicated)):
        once, theirs = (
            {at[1:]: value for at, value in found.items() if at[0] == host and at[-1] != "host"}
            for host in ("once", name)
        )
        assert once
        assert theirs == pytest.approx(once, abs=1e-6)


def test_a_host_that_is_no_longer_scraped_goes_stale(replicated):
    assert refreshed(replicated, END + 3).snapshot.hosts["stopped"].times[:2] == (END - 127, END - 127)
    assert set(refreshed(replicated, END + 183).snapshot.hosts) == {"once", "twice", "one-left"}
    assert not refreshed(replicated, END + 303).snapshot.hosts


@pytest.mark.parametrize("replicas", ["a", "ab"])
@pytest.mark.parametrize("exporter", ["kolla", "debian"])
def test_vms_have_the_same_load_up_to_the_present(store, exporter, replicas):
    end = int(time.time()) // 60 * 60
    lines = guest_series(exporter, end)
    lines += [  # a second interface, whose traffic does add up
        line.replace("{", '{target_device="tap1",') for line in lines if "interface_stats" in line
    ]
    url = store([line for name in replicas for line in replica(name, lines)])
    reading = PrometheusGuests(refreshed(url, end + 10, guest_interval=60)).read(end)
    assert dict(zip(reading.key.tolist(), reading.served.round(6).tolist(), strict=True)) == {
        key("web"): [2, 1024, 0, 16, 0],
        key("quiet"): [0.5, 1024, 0, 0, 0],
        key("cmp1:9100"): [0.5, 0, 0, 0, 0],
    }
    assert reading.size[:2].tolist() == [[2, 2048]] * 2

    # As the kit asks: many steps, at no multiple of the step.
    steps = range(end - 3007, end - 60, 50)
    query = guest_queries.loads(exporter, 240, "auto")["net_mbit_s"][0]
    span = {"query": query, "start": steps[0], "end": steps[-1], "step": steps.step}
    [series] = Client(Settings(prometheus_url=url)).get("query_range", span)["result"]
    assert np.array(series["values"], float) == pytest.approx(np.array([(at, 16) for at in steps]))


def test_a_gap_in_the_scrapes_is_no_idle_vm(store):
    lines = [line for line in guest_series("debian", END) if not END - 1800 < time_of(line) < END - 600]
    [query] = guest_queries.loads("debian", 240)["cpu_cores"]
    span = {"query": query, "start": END - 1770, "end": END - 630, "step": 60}
    found = Client(Settings(prometheus_url=store(lines))).get("query_range", span)["result"]
    assert len(found) == 2
    assert all(float(value) > 0 for series in found for _, value in series["values"])


def test_a_single_step_may_be_the_present(replicated):
    now = int(time.time())
    assert source(replicated).instant("the query", "vector(time())", now) == [({}, now)]


def test_the_stores_clock_is_followed(replicated, monkeypatch):
    before = time.time()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: before - 3600)
        clock = PrometheusClock(Client(Settings(prometheus_url=replicated)))
    monkeypatch.setattr("nova_loadaware.telemetry.clock._PATIENCE_S", 120)
    asked = time.monotonic()
    clock.set(Doubts())
    # VictoriaMetrics gives whole seconds.
    assert clock() == pytest.approx(time.time(), abs=1.1 + time.monotonic() - asked)


def test_a_long_query_is_rejected_with_its_cause(replicated):
    query = "sum(" + "node_load1 + " * 100 + "no_such_function(1))"
    with pytest.raises(QueryRejectedError, match=r'unknown func.*"no_such_function"'):
        Client(Settings(prometheus_url=replicated)).get("query", {"query": query})


def test_vmauth_takes_a_token_and_its_complaint_about_another_is_not_repeated(start, fleet, tmp_path):
    users, token = tmp_path / "users.yml", tmp_path / "token"
    users.write_text(json.dumps({"users": [{"bearer_token": "s3cret", "url_prefix": fleet[0]}]}))
    guarded = source(start("vmauth", f"-auth.config={users}"), prometheus_token_file=str(token))
    token.write_text("s3cret\n")
    assert guarded.hardware(END)["server"].cpus == 16
    token.write_text("old-s3cret\n")
    with pytest.raises(TelemetryError, match=r"answered HTTP 40[01]") as refusal:
        guarded.hardware(END)
    assert "s3cret" not in str(refusal.value)
