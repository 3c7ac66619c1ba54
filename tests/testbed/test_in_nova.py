"""The script that checks a policy inside a scheduler's own Python, here with the kit's Nova."""

import base64
import json
import subprocess
import sys

import pytest

from weighbridge.paths import PROJECT
from weighbridge.provision.files import zipped_package


@pytest.fixture
def render(tmp_path):
    def run(own_settings, **more):
        (tmp_path / "nova.conf").write_text(own_settings)
        asked = {
            "do": "render",
            "policy": "headroom+filter",
            "definition": None,
            "installed": str(tmp_path / "active.zip"),
            "options": {"prometheus_url": "http://127.0.0.1:9"},
            "plugin": zipped_package(PROJECT / "scheduler_plugin/nova_loadaware"),
            "config_files": [str(tmp_path / "nova.conf")],
            "built_by_kit": False,
            "settings_file": "",
            "report_dir": "/var/lib/nova",
        }
        script = PROJECT / "roles/scheduler/files/in_nova.py"
        return subprocess.run(
            [sys.executable, script], input=json.dumps(asked | more), capture_output=True, text=True
        )

    return run


OWN = "[filter_scheduler]\nenabled_filters = NUMATopologyFilter,ComputeFilter\n"


def enabled(done):
    return [line for line in json.loads(done.stdout)["settings"].splitlines() if "enabled_filters" in line]


def test_the_clouds_own_filters_stay_and_the_wait_outlasts_novas_shutdown(render):
    done = render(OWN)
    assert enabled(done) == ["enabled_filters = NUMATopologyFilter,ComputeFilter,LoadFilter"]
    assert json.loads(done.stdout)["patience_s"] == 180 + 120


def test_the_kits_filters_are_added_only_on_a_cloud_that_it_built(render):
    [line] = enabled(render(OWN, policy="headroom", built_by_kit=True))
    assert line.startswith("enabled_filters = NUMATopologyFilter,ComputeFilter,ComputeCapabilitiesFilter,")
    assert line.endswith(",AggregateInstanceExtraSpecsFilter")


def test_the_clouds_own_settings_can_be_read(render):
    own = json.loads(render(f"{OWN}host_subset_size = 4\n", do="own").stdout)
    assert (own["enabled_filters"], own["host_subset_size"]) == (["NUMATopologyFilter", "ComputeFilter"], 4)


def test_the_wait_follows_the_clouds_own_time_out(render):
    assert json.loads(render("[DEFAULT]\ngraceful_shutdown_timeout = 600\n").stdout)["patience_s"] == 720


def test_a_filter_that_is_enabled_but_not_available_is_named(render):
    done = render("[filter_scheduler]\nenabled_filters = BlazarFilter\n")
    assert done.returncode == 2
    assert "enabled but not available: BlazarFilter" in done.stderr


def test_a_policy_file_is_rendered_again_from_what_was_installed(render, tmp_path):
    ours = {"name": "ours", "filters": ["IoOpsFilter"]}
    first = json.loads(render(OWN, definition=ours).stdout)
    (tmp_path / "active.zip").write_bytes(base64.b64decode(first["plugin"]))
    assert json.loads(render(OWN, policy="ours").stdout) == first
    assert "IoOpsFilter" in first["settings"]
    assert "IoOpsFilter" not in render(OWN, policy="headroom").stdout
