"""A Prometheus that is dead, slow or wrong (here a fake one) never fails a boot."""

import base64
import socket
import threading
import time

import pytest

from nova_loadaware.monitor import Monitor
from nova_loadaware.options import OPTIONS, Settings, read_settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.scheduling import runtime
from nova_loadaware.telemetry.clock import PrometheusClock
from nova_loadaware.telemetry.doubts import Doubts
from nova_loadaware.telemetry.prometheus_client import Client


def only_warning(cloud, url, **options):
    settings = Settings(prometheus_url=url, prometheus_username="u", prometheus_password="hünter2", **options)
    monitor = Monitor(PrometheusSource(settings), settings)
    monitor.refresh()
    hosts = [cloud.host("a"), cloud.host("b", size=2)]
    assert cloud.weigh("minmax+filter", hosts, monitor=monitor) == cloud.weigh("nova-default", hosts)
    [warning] = cloud.logged("WARNING")
    assert warning.startswith("Load ignored for instance")
    assert "nter2" not in warning + "".join(cloud.logged("INFO")) + repr(settings)
    return warning


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        (lambda h: h.reply(401), "answered HTTP 401, login refused"),  # case 27
        (lambda h: h.reply(503), "answered HTTP 503"),
        (lambda h: h.reply(400, "<html>"), "answered HTTP 400"),
        (lambda h: h.reply(200, "<html>"), "answered with something other than a query result"),
        (lambda h: h.reply(200, '{"data": null}'), "answered with something other than a query result"),
        (lambda h: h.reply(200, '{"data": {"result": []}}'), "has no sample from the last 300 s for a, b"),
        (lambda h: None, "cannot be reached"),
    ],
)
def test_a_bad_answer(cloud, fake_prometheus, behaviour, cause):
    fake_prometheus.behaviour = behaviour
    assert f"Prometheus at {fake_prometheus.url} {cause}" in only_warning(cloud, fake_prometheus.url)


@pytest.mark.parametrize(
    "behaviour",
    [
        lambda h: time.sleep(5),
        lambda h: h.trickle(b"HTTP/1.0 200 OK\r\nX-Slow: "),
        lambda h: h.trickle(b"HTTP/1.0 200 OK\r\n\r\n"),
        lambda h: h.trickle(b"HTTP/1.0 422 No\r\n\r\n"),
    ],
    ids=["silence", "headers", "body", "refusal"],
)
def test_a_slow_answer(cloud, fake_prometheus, behaviour):
    fake_prometheus.behaviour = behaviour
    assert "did not answer within 0.2 s" in only_warning(cloud, fake_prometheus.url, prometheus_timeout=0.2)
    for thread in threading.enumerate():
        if thread.name == "loadaware-request":
            thread.join()
    assert not fake_prometheus.trickled_to_the_end


def test_a_name_that_is_never_looked_up(cloud, monkeypatch):
    given_up = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: given_up.wait(60) and [])
    warning = only_warning(cloud, "http://localhost:9", prometheus_timeout=0.2)
    given_up.set()
    assert "did not answer within 0.2 s" in warning


@pytest.mark.parametrize("ahead_s", [-3600, 3600])
def test_the_time_is_prometheuss_whatever_this_machines_clock_says(fake_prometheus, monkeypatch, ahead_s):
    clock, doubts = PrometheusClock(Client(Settings(prometheus_url=fake_prometheus.url))), Doubts()
    fake_prometheus.ahead_s, theirs = ahead_s, time.time() + ahead_s
    clock.set(doubts)
    [doubt] = doubts.take()
    assert ("ahead of" if ahead_s > 0 else "behind") in doubt
    fake_prometheus.behaviour = lambda h: h.reply(503)
    monkeypatch.setattr(time, "time", lambda: 0.0)
    clock.set(doubts)
    assert clock() == pytest.approx(theirs, abs=300)


def test_a_clock_of_prometheuss_that_is_set_back_is_not_followed_into_old_samples(fake_prometheus):
    clock, doubts = PrometheusClock(Client(Settings(prometheus_url=fake_prometheus.url))), Doubts()
    clock.set(doubts)
    before, fake_prometheus.ahead_s = clock(), -3600
    clock.set(doubts)
    assert (clock() >= before, "set back" in doubts.take()[0]) == (True, True)


def test_a_query_that_prometheus_gives_up_on_leaves_the_others(fake_prometheus):
    def give_up(handler):
        handler.reply(503, '{"error": "query timed out"}') if "speed" in handler.path else handler.answer()

    fake_prometheus.behaviour = give_up
    batch = PrometheusSource(Settings(prometheus_url=fake_prometheus.url)).fetch(0, 60, 60)
    assert (batch.samples[0].cpu, batch.problem) == (0.1, "rejected net_link_query: 'query timed out'")


def test_a_dead_server(cloud):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        warning = only_warning(cloud, f"http://127.0.0.1:{not_listening.getsockname()[1]}")
    assert "cannot be reached" in warning
    assert "Connection refused" in warning


def test_no_address(cloud):
    assert "set [loadaware] prometheus_url" in only_warning(cloud, None)


def test_a_wrong_host_label(cloud, fake_prometheus):
    assert "no label 'host'" in only_warning(cloud, fake_prometheus.url, host_label="host")


def test_the_login_is_sent(cloud, fake_prometheus):
    logins = []
    fake_prometheus.behaviour = lambda h: (logins.append(h.headers["Authorization"]), h.reply(401))
    only_warning(cloud, fake_prometheus.url)
    assert logins == ["Basic " + base64.b64encode("u:hünter2".encode()).decode()]


def test_options_that_cannot_work_do_not_stop_the_scheduler(cloud, monkeypatch):
    conf = type(runtime.nova.conf.CONF)()
    conf.register_opts(OPTIONS, group="loadaware")
    conf.set_override("max_sample_age", 5, group="loadaware")
    with monkeypatch.context() as patch:
        patch.setattr(runtime, "read_settings", lambda _: read_settings(conf))
        patch.setattr(runtime, "_current", None)
        patch.setattr(runtime.Refresher, "start_in_workers", lambda self: None)
        monitor = runtime.current().monitor
    assert cloud.rank("minmax", [cloud.host("a"), cloud.host("b", size=2)], monitor=monitor) == ["b", "a"]
    assert "max_sample_age must be longer" in cloud.logged("WARNING")[-1]
