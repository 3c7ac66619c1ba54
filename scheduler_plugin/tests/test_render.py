import io
import json
import random
import tomllib
from pathlib import Path
from pkgutil import resolve_name

import pytest
from oslo_config import cfg

from nova_loadaware import own_settings, policies, render
from nova_loadaware.options import Settings, read_settings

URL = {"prometheus_url": "http://127.0.0.1:9090"}


NOVA_CONF = (
    "[filter_scheduler]\nhost_subset_size = 9\nenabled_filters = NUMATopologyFilter\n"
    "weight_classes = nova.scheduler.weights.cpu.CPUWeigher\n"
)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(cfg, "find_config_files", lambda *_: [])  # whatever this machine has in /etc/nova
    monkeypatch.setattr(cfg, "find_config_dirs", lambda *_: [str(tmp_path / "conf.d")])

    def run(policy, options, nova_conf=NOVA_CONF):
        monkeypatch.setattr(
            "sys.stdin", io.StringIO(options if isinstance(options, str) else json.dumps(options))
        )
        (tmp_path / "nova.conf").write_text(nova_conf or "")
        named = ["--config-file", str(tmp_path / "nova.conf")] if nova_conf else []
        return render.main([policy, *named]), *capsys.readouterr()

    return run


@pytest.fixture
def refusal(run):
    def said(*arguments, **keys):
        status, text, error = run(*arguments, **keys)
        assert (status, text) == (2, "")
        return error

    return said


def read_after_nova_conf(folder, text):
    (folder / "policy.conf").write_text(text)
    return own_settings.read([str(folder / "nova.conf"), str(folder / "policy.conf")])


@pytest.mark.parametrize("name", [*policies.NAMES, "minmax+filter"])
def test_nova_reads_back_the_policy_and_the_options(run, tmp_path, name):
    options = {"disk_iops": "a:100,b:2.5", "rate_window": "15", "net_mbit_s": "", "prometheus_username": ""}
    status, text, _ = run(name, URL | options)
    assert (status, text.splitlines()[0]) == (0, f"# policy: {name}")
    own = own_settings.of(own_settings.read([str(tmp_path / "nova.conf")]))
    conf = read_after_nova_conf(tmp_path, text)
    for section, values in policies.parse(name, own).settings().items():
        assert {option: conf[section][option] for option in values} == values
    assert conf.filter_scheduler.enabled_filters == ["NUMATopologyFilter"] + ["LoadFilter"] * ("+" in name)
    assert read_settings(conf) == Settings(**URL, disk_iops={"a": 100, "b": 2.5}, rate_window=15)


@pytest.mark.parametrize("name", ["nova-default", "nova-ram", "headroom"])
@pytest.mark.parametrize("nova_conf", [NOVA_CONF, None])
def test_the_file_names_no_filter_so_that_later_edits_of_nova_conf_count(run, name, nova_conf):
    status, text, _ = run(name, URL, nova_conf)
    assert (status, "_filters" in text) == (0, False)


@pytest.mark.parametrize(
    ("name", "options"), [("minmax+filter", {}), ("nova-metrics", {}), ("headroom", {"shadow": True})]
)
def test_the_clouds_settings_are_not_guessed_where_a_wrong_guess_would_harm(refusal, name, options):
    assert "--config-file" in refusal(name, URL | options, nova_conf=None)


def test_a_policy_that_was_rendered_before_is_not_taken_for_the_clouds_own(run, tmp_path):
    (tmp_path / "conf.d").mkdir()
    (tmp_path / "conf.d" / "own.conf").write_text(NOVA_CONF)
    (tmp_path / "conf.d" / "policy.conf").write_text(
        "# policy: nova-ram\n[filter_scheduler]\nenabled_filters = AggregateInstanceExtraSpecsFilter\n"
    )
    assert "enabled_filters = NUMATopologyFilter,LoadFilter\n" in run("minmax+filter", URL, None)[1]


def test_a_nova_conf_that_is_missing_is_named(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("{}"))
    assert render.main(["nova-ram", "--config-file", str(tmp_path / "absent.conf")]) == 2
    assert "absent.conf" in capsys.readouterr().err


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
def test_bad_options_are_refused(refusal, options, cause):
    error = refusal("minmax", options)
    assert cause in error
    assert "hunter2" not in error


def test_an_unknown_policy_is_refused(refusal):
    assert "unknown policy 'best'" in refusal("best", {})


def test_a_weigher_that_does_not_load_is_refused(refusal, monkeypatch):
    monkeypatch.delattr("nova_loadaware.weighers.NetLoadWeigher")
    assert "NetLoadWeigher" in refusal("minmax", URL)


def test_a_filter_that_is_not_available_is_refused(refusal):
    nova_conf = "[filter_scheduler]\nenabled_filters = AvailabilityZoneFilter"
    assert "not available: AvailabilityZoneFilter" in refusal("nova-default", {}, nova_conf)


def test_the_entry_point_lists_the_options_and_hides_the_password():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    [(group, options)] = resolve_name(project["entry-points"]["oslo.config.opts"]["nova_loadaware"])()
    assert group == "loadaware"
    assert [option.name for option in options if option.secret] == ["prometheus_password"]
