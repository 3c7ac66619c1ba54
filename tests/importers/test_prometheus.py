"""Everything that asks Prometheus takes the plugin's options."""

import json
import socket
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from weighbridge.campaign import readiness
from weighbridge.cli import app
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.importers.prometheus import Prometheus, on_this_machine
from weighbridge.scenario import load


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def cloud(prometheus, private_ca, tmp_path, monkeypatch):
    """As an inventory gives it, with nothing in the environment."""
    login = tmp_path / "login.json"
    login.write_text(json.dumps({"prometheus_username": "reader", "prometheus_password": "pässword"}))
    monkeypatch.delenv("PROMETHEUS_PASSWORD")
    return Cloud.model_construct(
        prometheus_url=prometheus["private"],
        loadaware={"prometheus_ca_file": str(private_ca / "ca.pem"), "host_label": "host"},
        prometheus_login=login,
        computes={},
        guest_exporter="kolla",
    )


@pytest.mark.parametrize("variable", ["PROMETHEUS_CA_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_ca_and_a_limit_on_samples_change_no_figure(
    fake_cloud, prometheus, private_ca, tmp_path, monkeypatch, variable
):
    run("import", "cloud", "--prometheus", prometheus["kolla"], "--since", "4h", "--out", tmp_path / "plain")
    arguments = ["import", "cloud", "--prometheus", prometheus["private"], "--since", "4h", "--out"]
    with pytest.raises(WeighbridgeError, match="CERTIFICATE_VERIFY_FAILED"):
        run(*arguments, tmp_path / "private")
    monkeypatch.setenv(variable, str(private_ca / "ca.pem"))
    run(*arguments, tmp_path / "private")
    assert load(tmp_path / "private").demand.equals(load(tmp_path / "plain").demand)


def test_hints_are_learned_with_an_inventorys_ca_and_login(cloud, connection, monkeypatch):
    monkeypatch.setattr(Cloud, "connect", lambda _: connection)
    lab = SimpleNamespace(cloud=lambda: cloud, enter=lambda: None)  # a fake
    monkeypatch.setattr("weighbridge.cli.target.open_testbed", lambda _: lab)
    result = run("profiles", "learn", "-i", "inventory", "--since", "1h", "--step", "5m", "--json")
    assert json.loads(result.stdout)[0]["hints"]["disk_mbyte_s"] == 6


def test_so_are_the_clocks_checked(cloud, monkeypatch):
    monkeypatch.setattr(readiness, "time", SimpleNamespace(time=lambda: 0))
    with pytest.raises(WeighbridgeError, match=r"this machine's clock is \d+ s behind Prometheus's"):
        readiness.prove(cloud, print)


def test_a_ca_file_that_only_the_schedulers_have(cloud, private_ca, tmp_path, monkeypatch):
    cloud.loadaware["prometheus_ca_file"] = str(tmp_path / "absent.pem")
    with pytest.raises(InputError, match=r"absent\.pem is not on this machine.*PROMETHEUS_CA_FILE"):
        Prometheus.of(cloud)
    monkeypatch.setenv("PROMETHEUS_CA_FILE", str(private_ca / "ca.pem"))
    assert Prometheus.of(cloud).ask("query", query="vector(7)")[0]["value"][1] == "7"


def test_the_time_limit_is_the_plugins_option_or_the_variable(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(WeighbridgeError, match=r"did not answer within 0\.1 s"):
            Prometheus(url, {"prometheus_timeout": "0.1"}).ask("query", query="up")
        monkeypatch.setenv("PROMETHEUS_TIMEOUT", "0.2")
        with pytest.raises(WeighbridgeError, match=r"did not answer within 0\.2 s"):
            Prometheus(url, {"prometheus_timeout": "0.1"}).ask("query", query="up")


def test_a_refused_login_is_not_an_empty_history(prometheus, monkeypatch):
    monkeypatch.setenv("PROMETHEUS_PASSWORD", "mistyped")
    with pytest.raises(WeighbridgeError, match="login refused: check PROMETHEUS_USERNAME") as refusal:
        Prometheus(prometheus["kolla"]).ask("query", query="up")
    assert "mistyped" not in str(refusal.value)


def test_a_login_in_the_address_is_refused_and_not_repeated():
    with pytest.raises(InputError, match="PROMETHEUS_PASSWORD") as refusal:
        Prometheus("http://me:hush@127.0.0.1:9090")
    assert "hush" not in str(refusal.value)


def test_an_address_that_is_not_prometheus(prometheus):
    with pytest.raises(WeighbridgeError, match="answered HTTP 404"):
        Prometheus(prometheus["kolla"] + "/elsewhere").ask("query", query="up")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(WeighbridgeError, match="cannot be reached"):
            Prometheus(f"http://127.0.0.1:{deaf.getsockname()[1]}").ask("query", query="up")


@pytest.mark.parametrize("name", ["prometheus_token_file", "prometheus_cert_file", "prometheus_key_file"])
def test_a_credential_that_only_the_schedulers_have(name, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=f"not a file on this machine.*{name.upper()}") as refusal:
        on_this_machine({name: "hush" * 200})
    assert "hush" not in str(refusal.value)
    (here := tmp_path / "here").touch()
    monkeypatch.setenv(name.upper(), str(here))
    assert on_this_machine({name: "hush"})[name] == str(here)


def test_a_refused_token_and_tenant_are_named_by_their_variables(prometheus, tmp_path, monkeypatch):
    (tmp_path / "token").write_text("hush")
    monkeypatch.setenv("PROMETHEUS_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("PROMETHEUS_TENANT", "cloud")
    with pytest.raises(InputError, match="PROMETHEUS_TOKEN_FILE and PROMETHEUS_USERNAME exclude each other"):
        Prometheus(prometheus["kolla"])
    monkeypatch.delenv("PROMETHEUS_USERNAME")
    monkeypatch.delenv("PROMETHEUS_PASSWORD")
    with pytest.raises(
        WeighbridgeError, match=r"refused: check PROMETHEUS_TOKEN_FILE and PROMETHEUS_TENANT$"
    ):
        Prometheus(prometheus["kolla"]).ask("query", query="up")
