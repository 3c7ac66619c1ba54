import os

import pytest

from weighbridge.provision.lab.removal import own_namespaces
from weighbridge.provision.server import running_policy, units

REPORT = """
====                         Configuration                          ====
========================================================================

api:
  weight_classes = other

filter_scheduler:
  enabled_filters =
    ComputeFilter
    LoadFilter
  host_subset_size = 1

  some_mapping:
    a = 1
  weight_classes =
    nova.scheduler.weights.all_weighers

loadaware:

  cpu_cores:
    compute1 = 0.55
  host_subset_size = 9
"""
SETTINGS = """# policy: example
[filter_scheduler]
available_filters = a
available_filters = b
enabled_filters = LoadFilter,ComputeFilter
weight_classes = nova.scheduler.weights.all_weighers
host_subset_size = 1
"""


def test_a_policy_is_confirmed_only_if_the_running_options_are_the_files():
    running = running_policy.reported_options(REPORT)
    assert running_policy.differences(SETTINGS, running) == []
    assert running_policy.differences(SETTINGS.replace("LoadFilter,", ""), running) == [
        "enabled_filters is ComputeFilter,LoadFilter, not ComputeFilter"
    ]
    assert len(running_policy.differences(SETTINGS, {})) == 3


@pytest.mark.parametrize(
    ("state", "job", "written", "expected"),
    [
        ("inactive", "", 1000, "start"),
        ("failed", "", 1000, "start"),
        ("inactive", "17", 1000, None),  # queued behind its schema
        ("active", "", 1004, None),
        ("active", "", 1006, "restart"),  # as after a run that was killed before its restart
    ],
)
def test_a_unit_restarts_when_it_is_older_than_its_files(tmp_path, state, job, written, expected):
    unit_file, settings = tmp_path / "unit", tmp_path / "settings"
    for path, time in ((unit_file, 900), (settings, written)):
        path.touch()
        os.utime(path, (time, time))
    unit = {
        "ActiveState": state,
        "Job": job,
        "FragmentPath": str(unit_file),
        "DropInPaths": "",
        "InactiveExitTimestampMonotonic": "5000000",
    }
    assert units.action(unit, [settings], boot_time=1000) == expected


def test_teardown_spares_a_lab_whose_name_begins_alike():
    names = ["wb.a", "wb.a.compute1", "wb.a-2", "wb.a-2.compute1", "wb.ab", "other"]
    assert own_namespaces("wb.a", names) == ["wb.a", "wb.a.compute1"]
