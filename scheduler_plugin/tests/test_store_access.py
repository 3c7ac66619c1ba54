"""Tokens, certificates, tenants and partial answers. Thanos's and Mimir's part is played by a fake."""

import json
import re
import shutil
import ssl
import subprocess
import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.samples import SlowAnswerError, TelemetryError
from nova_loadaware.telemetry.prometheus_client import Client, QueryRejectedError


def ask(url, **options):
    settings = Settings(prometheus_url=url, **{f"prometheus_{name}": str(v) for name, v in options.items()})
    return Client(settings).get("query", {"query": "vector(time())"})["result"]


def refusal(url, **options):
    with pytest.raises(TelemetryError) as raised:
        ask(url, **options)
    assert "hush" not in str(raised.value)
    return raised.value


@pytest.fixture
def token(tmp_path):
    (tmp_path / "token").write_text("hush\n")
    return tmp_path / "token"


@pytest.fixture
def asked(fake_prometheus):
    requests = []
    fake_prometheus.behaviour = lambda h: (requests.append(h), h.answer())
    return requests


def test_the_token_is_read_for_each_query(fake_prometheus, asked, token):
    client = Client(Settings(prometheus_url=fake_prometheus.url, prometheus_token_file=str(token)))
    for text in ("first\n", "second"):
        token.write_text(text)
        client.get("query", {"query": "vector(time())"})
    assert [each.headers["Authorization"] for each in asked] == ["Bearer first", "Bearer second"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read: No such file"),
        (b" \n", "is empty"),
        (b"hush\nhush", "must hold one word"),
        (b"hush\xff", "must hold one word"),
    ],
)
def test_nothing_is_asked_without_a_usable_token(fake_prometheus, asked, tmp_path, content, cause):
    file = tmp_path / "hush"
    if content:
        file.write_bytes(content)
    assert f"prometheus_token_file {cause}" in str(refusal(fake_prometheus.url, token_file=file))
    assert not asked


def test_the_prefix_the_tenant_and_the_wish_for_a_whole_answer_are_sent(fake_prometheus, asked):
    ask(f"{fake_prometheus.url}/prometheus/", tenant="a|b")
    [request] = asked
    address = urlsplit(request.path)
    assert address.path == "/prometheus/api/v1/query"
    assert dict(parse_qsl(address.query))["partial_response"] == "false"
    assert (request.headers["X-Scope-OrgID"], request.headers["THANOS-TENANT"]) == ("a|b", "a|b")


@pytest.mark.parametrize("option", ["token_file", "cert_file", "username", "tenant"])
def test_only_a_query_without_credentials_follows_a_redirect(fake_prometheus, token, keys, option):
    followed, url, trust = [], fake_prometheus.url.replace("http", "https"), {"ca_file": keys / "ca.pem"}
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(keys / "server.pem", keys / "server.key")
    fake_prometheus.socket = tls.wrap_socket(fake_prometheus.socket, server_side=True)

    def redirect(handler):
        if handler.path.startswith("/moved"):
            followed.append(handler.path)
            return handler.answer()
        handler.send_response(302)
        handler.send_header("Location", f"/moved{handler.path}")
        return handler.end_headers()

    fake_prometheus.behaviour = redirect
    value = {"token_file": token, "cert_file": keys / "both.pem"}.get(option, "cloud")
    assert "HTTP 302, a redirect" in str(refusal(url, **trust, **{option: value}))
    assert not followed
    assert ask(url, **trust)


@pytest.mark.parametrize(
    ("status", "body", "kind", "words"),
    [
        (401, "no org id\n", TelemetryError, "no tenant: set prometheus_tenant"),
        (403, "hush", TelemetryError, "login refused: check prometheus_token_file"),
        (400, '{"error": "unknown token hush"}', QueryRejectedError, "unknown token ***"),
        (413, '{"error": "too large"}', QueryRejectedError, "too large"),
        (429, '{"error": "too many requests"}', TelemetryError, "HTTP 429: 'too many requests'"),
        (500, '{"error": null}', TelemetryError, "HTTP 500"),
        (504, "", SlowAnswerError, "HTTP 504"),
        (200, '{"data": {}, "warnings": [1]}', TelemetryError, "other than a query result"),
    ],
)
def test_a_refusal(fake_prometheus, token, status, body, kind, words):
    fake_prometheus.behaviour = lambda h: h.reply(status, body)
    error = refusal(fake_prometheus.url, token_file=token)
    assert (type(error), words in str(error)) == (kind, True)


@pytest.mark.parametrize(
    "mark",
    [
        {"isPartial": True},
        {"warnings": ["No StoreAPIs matched for this query"]},
        {"warnings": ["PromQL info: metric might not be a counter", "receive series: connection refused"]},
    ],
)
def test_a_partial_answer_leaves_the_last_whole_one_in_use(fake_prometheus, mark):
    settings = Settings(prometheus_url=fake_prometheus.url)
    monitor = Monitor(PrometheusSource(settings), settings)
    monitor.refresh(until=600)
    whole, partial = monitor.snapshot.hosts, json.dumps({"data": {"result": []}} | mark)
    fake_prometheus.behaviour = lambda h: h.reply(200, partial) if "node_disk" in h.path else h.answer()
    monitor.refresh(until=660)
    assert (monitor.snapshot.hosts, set(whole)) == (whole, {"a", "b"})
    assert monitor.snapshot.problem.startswith("gave a partial answer")


def test_remarks_on_a_query_do_not_make_its_answer_partial(fake_prometheus):
    remarks = ["PromQL info: metric might not be a counter", "PromQL warning: encountered a mix"]
    answer = {"data": {"result": [1]}, "isPartial": False, "warnings": remarks, "infos": ["any"]}
    fake_prometheus.behaviour = lambda h: h.reply(200, json.dumps(answer))
    assert ask(fake_prometheus.url) == [1]


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    home = tmp_path_factory.mktemp("keys")
    new = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1"
    for command in (
        f"{new} -subj /CN=ca -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        f"{new} -subj /CN=server -keyout server.key -out server.pem {signed}",
        f"{new} -subj /CN=client -keyout client.key -out client.pem {signed}",
        f"{new} -subj /CN=stranger -keyout stranger.key -out stranger.pem",
        "pkey -in client.key -aes128 -passout pass:hush -out locked.key",
    ):
        subprocess.run(["openssl", *command.split()], cwd=home, check=True, capture_output=True)
    (home / "both.pem").write_text((home / "client.pem").read_text() + (home / "client.key").read_text())
    (home / "empty").touch()
    return home


@pytest.fixture(scope="module")
def guarded(keys):
    """A real Prometheus under a prefix, which demands a certificate."""
    if not shutil.which("prometheus"):
        pytest.skip("prometheus is not installed")
    tls = {"cert_file": "server.pem", "key_file": "server.key", "client_ca_file": "ca.pem"}
    tls["client_auth_type"] = "RequireAndVerifyClientCert"
    (keys / "web.yml").write_text(json.dumps({"tls_server_config": tls}))
    (keys / "prometheus.yml").write_text("{}")
    command = "prometheus --config.file=prometheus.yml --web.config.file=web.yml --storage.tsdb.path=data"
    command += " --web.listen-address=127.0.0.1:0 --web.route-prefix=/store"
    log, deadline = keys / "log", time.monotonic() + 120
    with log.open("w") as output, subprocess.Popen(command.split(), cwd=keys, stderr=output) as server:
        try:
            while not all(words in log.read_text() for words in ("ready to receive", "Listening on")):
                assert server.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            address = re.search(r"Listening on.*(127\.0\.0\.1:\d+)", log.read_text())[1]
            yield f"https://{address}/store"
        finally:
            server.terminate()


def files(keys, *names):
    options = ("ca_file", "cert_file", "key_file")
    return {option: keys / name for option, name in zip(options, ("ca.pem", *names), strict=False)}


@pytest.mark.parametrize("names", [("client.pem", "client.key"), ("both.pem",)])
def test_a_certificate_is_shown(guarded, keys, names):
    assert len(ask(guarded, **files(keys, *names))) == 1


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ((), "cannot be reached"),
        (("stranger.pem", "stranger.key"), "cannot be reached"),
        (("hush", "client.key"), "prometheus_cert_file cannot be read"),
        (("client.pem", "hush"), "prometheus_key_file cannot be read"),
        (("client.pem", "empty"), "prometheus_key_file is empty"),
        (("client.pem",), "prometheus_key_file must hold"),
        (("client.pem", "stranger.key"), "prometheus_key_file must hold"),
        (("client.pem", "locked.key"), "without a passphrase"),
    ],
)
def test_a_certificate_that_cannot_work(guarded, keys, capfd, names, cause):
    assert cause in str(refusal(guarded, **files(keys, *names)))
    assert "pass phrase" not in capfd.readouterr().err
