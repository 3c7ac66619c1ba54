import base64
import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from manual import write_files
from oslo_config import cfg

from nova_loadaware import own_settings, packages, policies, render
from weighbridge import api, policy_files
from weighbridge.campaign import definition as campaigns
from weighbridge.errors import InputError
from weighbridge.paths import PROJECT
from weighbridge.provision.files import zipped_package

WEIGHER = """\
from nova.scheduler import weights
{top}
class Uncrowded(weights.BaseHostWeigher):
    def _weigh_object(self, host, spec):
        return {weight}
    def weight_multiplier(self, host):
        return 100
"""
NOVA_CONF = """\
[DEFAULT]
transport_url = rabbit://nova:hunter2@controller
[database]
connection = mysql://nova:hunter2@controller/nova
[Filter_Scheduler]
enabled_filters = ComputeFilter,
    NumInstancesFilter,AggregateMultiTenancyIsolation
max_instances_per_host = 2
shuffle_best_same_weighed_hosts = yes
long_removed = 1
image_props_weight_multiplier = 2
[loadaware]
prometheus_password = hunter2
history_window = 600
"""


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(PROJECT / "docs/own-policies.md", tmp_path)


def policy(file="mine.yml", **keys):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(json.dumps({"format": 1, "kind": "policy", **keys}))
    return file


def weigher(weight="0", top="", folder="."):
    Path(folder, "campus").mkdir(parents=True, exist_ok=True)
    Path(folder, "campus/weights.py").write_text(WEIGHER.format(weight=weight, top=top))
    return policy(
        f"{folder}/{Path(folder).name or 'mine'}.yml", weighers="campus.weights.Uncrowded", package="."
    )


def hosts_under(*stated, **how):
    placed = api.replay("order-grouped", stated, **how).placements
    return [own["host"].fillna("").tolist() for _, own in placed.groupby("policy", sort=False)]


def test_two_versions_of_a_package_each_run_as_written():
    first, last = (weigher(f"{sign}ord(host.host[0])", folder=name) for name, sign in (("a", "-"), ("z", "")))
    names = sorted(api.load("order-grouped").hosts["host"])
    assert [hosts[0][0] for hosts in hosts_under(first, last)] == [names[0][0], names[-1][0]]
    assert "campus" not in sys.modules


def test_a_folder_a_project_and_a_wheel_give_the_same_package():
    shutil.copytree("campus", "project/src/campus")
    Path("campus/.env").write_text("hunter2")
    with zipfile.ZipFile("campus-1-py3-none-any.whl", "w") as wheel:
        wheel.write("campus/weights.py")
        wheel.writestr("campus-1.dist-info/METADATA", "")
    packed = {
        policy_files.load(policy(weighers=["campus.weights.Uncrowded"], package=each)).package
        for each in ("campus", ".", "project", "campus-1-py3-none-any.whl")
    }
    assert len(packed) == 1


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        ({"top": "import campus_helpers"}, ["line 2", "import campus_helpers", "ModuleNotFoundError"]),
        ({"top": "def f(:"}, ["line 2", "SyntaxError"]),
        ({"weight": "host.free_vcpus"}, ["line 5, in _weigh_object", "return host.free_vcpus"]),
        ({"weight": "1 / host.num_instances"}, ["line 5", "ZeroDivisionError"]),
    ],
)
def test_a_mistake_has_its_own_traceback_before_any_trial(mistake, told):
    weigher(**mistake)
    Path("trial.yml").write_text(Path("trial.yml").read_text().replace("ours.yml", "mine.yml"))
    with pytest.raises(InputError) as raised:
        campaigns.load("trial.yml")
    assert all(part in str(raised.value) for part in ['File "campus/weights.py"', *told])
    assert "site-packages" not in str(raised.value)


def test_a_mistake_that_only_a_later_request_meets_names_it():
    with pytest.raises(InputError, match=r"(?s)mine fails on '.*campus/weights.py.*ZeroDivisionError"):
        hosts_under(weigher("1 / (host.num_instances - 1)"))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"weighers": ["campus.weights.Absent"], "package": "campus"}, "has no attribute 'Absent'"),
        ({"weighers": ["campus.weights.Uncrowded"]}, "No module named 'campus'"),
        ({"weighers": ["other.Weigher"], "package": "campus"}, "holds no Python package other"),
        ({"weighers": ["campus.weights.Uncrowded"], "package": "ours.yml"}, "a folder or a wheel"),
        ({"filters": ["NoSuchFilter"]}, "enabled but not available: NoSuchFilter"),
        ({"weigher": []}, "weigher: unknown key"),
        ({"extends": "mine.yml"}, "extends itself"),
        ({"extends": "best"}, "unknown policy 'best'"),
        ({"extends": "absent.conf"}, "absent.conf: no such policy file"),
        ({"name": "=1+1"}, "must begin with a letter"),
        ({"name": "headroom"}, "name of a built-in policy"),
        ({"nova": {"database": {"connection": "x"}}}, r"cannot set Nova's \[database\]"),
        ({"nova": {"filter_scheduler": {"ram_wieght": "2"}}}, "no such option ram_wieght"),
        ({"nova": {"filter_scheduler": {"host_subset_size": "0"}}}, "host_subset_size cannot be '0'"),
        ({"nova": {"filter_scheduler": {"isolated_hosts": "a\n[database]"}}}, "isolated_hosts"),
        ({"options": {"prometheus_password": "x"}}, "belongs in the inventory"),
        ({"options": {"history_window": "long"}}, "bad value for history_window"),
        ({"format": 2}, "newer than this release"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        policy_files.load(policy(**keys))


def test_a_package_may_not_hide_what_nova_imports():
    shutil.copytree("campus", "yaml")
    with pytest.raises(InputError, match="would hide the installed module yaml"):
        policy_files.load(policy(weighers=["yaml.weights.Uncrowded"], package="yaml"))


def test_a_package_has_options_of_its_own():
    top = "from oslo_config import cfg; cfg.CONF.register_opt(cfg.IntOpt('sign', default=1), 'campus')"
    file = weigher("cfg.CONF.campus.sign * host.num_instances", top)
    spread, stacked = hosts_under(file, sweeps={"mine.campus.sign": [-1, 1]})
    assert (len(set(spread[:3])), len(set(stacked[:3]))) == (3, 1)


@pytest.mark.parametrize("saved", [NOVA_CONF, "\ufeff" + NOVA_CONF.replace("\n", "\r\n")])
def test_a_nova_conf_gives_its_scheduler_settings_and_no_secret(saved):
    Path("nova.conf").write_text(saved, "utf-8", newline="")
    found = policy_files.load("nova.conf")
    assert "hunter2" not in repr(found)
    assert found.options == {"history_window": "600"}
    assert found.nova["filter_scheduler"]["shuffle_best_same_weighed_hosts"] == "True"
    assert hosts_under("nova.conf")[0].count("") == 18 - 4 * 2


def test_a_broken_line_of_a_nova_conf_is_not_quoted():
    Path("nova.conf").write_text("[database]\nhunter2\n")
    with pytest.raises(InputError, match="line 2") as raised:
        policy_files.load("nova.conf")
    assert "hunter2" not in str(raised.value)


def test_a_rendered_policy_is_that_policy_again():
    Path("nova.conf").write_text(
        render.render(policies.parse("headroom+filter"), {"prometheus_url": "http://p"}, whole=True)
    )
    ours, built_in = hosts_under("nova.conf", "headroom+filter")
    assert ours == built_in


def test_no_file_takes_a_filter_of_the_clouds_away_and_shadow_mode_sets_nothing():
    Path("cloud.conf").write_text("[filter_scheduler]\nenabled_filters = ComputeFilter,IoOpsFilter\n")
    Path("nova.conf").write_text(NOVA_CONF)
    stated, conf = policy_files.load("with-headroom.yml+filter"), own_settings.read(["cloud.conf"])
    live = render.fitted(stated, {}, conf).changes()["filter_scheduler"]
    assert live["enabled_filters"][:2] + live["enabled_filters"][-1:] == [
        "ComputeFilter",
        "IoOpsFilter",
        "LoadFilter",
    ]
    for each in (stated, "nova-share"):
        shadowed = render.fitted(each, {"shadow": "true"}, conf).changes()["filter_scheduler"]
        assert set(shadowed) <= {"available_filters", "enabled_filters", "weight_classes"}
        assert not any("Share" in name for name in shadowed.get("weight_classes", []))
        assert "NumInstancesFilter" not in shadowed.get("enabled_filters", [])


def test_what_is_installed_holds_the_classes_and_can_be_rendered_again():
    ours, plugin = policy_files.load("ours.yml"), zipped_package(PROJECT / "scheduler_plugin/nova_loadaware")
    Path("active.zip").write_bytes(base64.b64decode(packages.bundled(plugin, ours)))
    assert {"campus/weights.py", "nova_loadaware/weighers.py"} <= set(
        zipfile.ZipFile("active.zip").namelist()
    )
    assert packages.definition_in(Path("active.zip")) == ours
    Path("policy.conf").write_text(render.render(policies.parse(ours), {}))
    conf: cfg.ConfigOpts = own_settings.read(["policy.conf"])
    assert conf.filter_scheduler.weight_classes[-1] == "campus.weights.Uncrowded"


def test_a_campaign_keeps_the_file_and_its_arms_options_win():
    policy("tuned.yml", extends="headroom", options={"history_window": "900", "use_hints": "false"})
    arms = ["ours.yml", {"name": "x", "policy": "tuned.yml", "options": {"history_window": 60}}]
    text = Path("trial.yml").read_text().replace("[nova-default, ours.yml]", json.dumps(arms))
    Path("trial.yml").write_text(text)
    stored = campaigns.load("trial.yml").model_dump_json()
    shutil.rmtree("campus")
    ours, tuned = campaigns.Campaign.model_validate_json(stored).policies
    assert (ours.name, bool(ours.stated.package), ours.parsed.needs_telemetry) == ("ours", True, False)
    assert (tuned.options, tuned.parsed.looks_back) == ({"history_window": "60", "use_hints": "false"}, True)
