import io
import json
import random
import tomllib
from pathlib import Path
from pkgutil import resolve_name

import nova.conf.scheduler
import pytest
from oslo_config import cfg

from nova_loadaware import policies, render
from nova_loadaware.options import Settings, read_settings

URL = {"prometheus_url": "http://127.0.0.1:9090"}


@pytest.fixture
def run(monkeypatch, capsys):
    def run(policy, options):
        monkeypatch.setattr(
            "sys.stdin", io.StringIO(options if isinstance(options, str) else json.dumps(options))
        )
        return render.main([policy]), *capsys.readouterr()

    return run


def read_after_nova_conf(folder, text):
    (folder / "nova.conf").write_text(
        "[filter_scheduler]\nhost_subset_size = 9\nweight_classes = old.Weigher\n"
    )
    (folder / "policy.conf").write_text(text)
    conf = cfg.ConfigOpts()
    nova.conf.scheduler.register_opts(conf)
    conf(
        [],
        default_config_files=[str(folder / "nova.conf"), str(folder / "policy.conf")],
        default_config_dirs=[],
    )
    return conf


@pytest.mark.parametrize("name", [*policies.NAMES, "minmax+filter"])
def test_nova_reads_back_the_policy_and_the_options(run, tmp_path, name):
    options = {"disk_iops": "a:100,b:2.5", "rate_window": "15", "net_mbit_s": "", "prometheus_username": ""}
    status, text, _ = run(name, URL | options)
    assert (status, text.splitlines()[0]) == (0, f"# policy: {name}")
    conf = read_after_nova_conf(tmp_path, text)
    for section, values in policies.parse(name).settings().items():
        assert {option: conf[section][option] for option in values} == values
    assert read_settings(conf) == Settings(**URL, disk_iops={"a": 100, "b": 2.5}, rate_window=15)


def test_any_password_survives(run, tmp_path):
    rng = random.Random(0)
    passwords = ["a$b", r"a\$b", "${host}", '"x"', " x "]
    passwords += ["".join(rng.choices("$$\\\\\"' #;=:%{}aé", k=rng.randint(1, 6))) for _ in range(60)]
    for password in passwords:
        _, text, _ = run("nova-ram", {"prometheus_username": "u", "prometheus_password": password})
        assert read_settings(read_after_nova_conf(tmp_path, text)).prometheus_password == password


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "JSON object"),
        ({}, "minmax needs prometheus_url"),
        (URL | {"cpu_limt": "0.5"}, "unknown option 'cpu_limt'"),
        (URL | {"cpu_limit": "90"}, "cpu_limit"),
        (URL | {"cpu_limit": "nan"}, "cpu_limit"),
        (URL | {"refresh_interval": "soon"}, "refresh_interval"),
        (URL | {"max_sample_age": "30"}, "max_sample_age must be longer than sample_interval"),
        (URL | {"host_label": "a) or (b"}, "host_label"),
        (URL | {"disk_iops": "a=1"}, "disk_iops"),
        (URL | {"disk_iops": "a:"}, "disk_iops of a"),
        (URL | {"net_mbit_s": "a:-1"}, "net_mbit_s of a"),
        (URL | {"disk_iops": {"a": 1}}, "disk_iops must be a string"),
        (URL | {"prometheus_password": "hunter2\n[DEFAULT]"}, "prometheus_password must not hold a newline"),
        (URL | {"prometheus_password": "hunter2"}, "needs prometheus_username"),
        ({"prometheus_url": "http://u:hunter2@127.0.0.1"}, "must hold no login"),
        ({"prometheus_url": "127.0.0.1:9090"}, "must look like"),
        ({"prometheus_url": "http://127.0.0.1:port"}, "must look like"),
    ],
)
def test_bad_options_are_refused(run, options, cause):
    status, text, error = run("minmax", options)
    assert (status, text) == (2, "")
    assert cause in error
    assert "hunter2" not in error


def test_an_unknown_policy_is_refused(run):
    status, text, error = run("best", {})
    assert (status, text) == (2, "")
    assert "unknown policy 'best'" in error


def test_a_weigher_that_does_not_load_is_refused(run, monkeypatch):
    monkeypatch.delattr("nova_loadaware.weighers.NetLoadWeigher")
    status, text, error = run("minmax", URL)
    assert (status, text) == (2, "")
    assert "NetLoadWeigher" in error


def test_a_filter_that_is_not_available_is_refused(run, monkeypatch):
    monkeypatch.setattr(policies, "_FILTERS", ("AvailabilityZoneFilter",))
    status, text, error = run("nova-default", {})
    assert (status, text) == (2, "")
    assert "not available: AvailabilityZoneFilter" in error


def test_the_entry_point_lists_the_options_and_hides_the_password():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    [(group, options)] = resolve_name(project["entry-points"]["oslo.config.opts"]["nova_loadaware"])()
    assert group == "loadaware"
    assert [option.name for option in options if option.secret] == ["prometheus_password"]
