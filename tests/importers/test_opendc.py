import pandas as pd
import pytest

from weighbridge.errors import InputError
from weighbridge.importers.opendc import import_opendc
from weighbridge.paths import PROJECT

SURF = PROJECT.parent / "shared/traces/surf-week"
TASKS = {
    "id": [7, 8, 9],
    "submission_time": [1_665_000_060_000, 1_665_000_000_000, 1_665_000_000_000],
    "duration": [90_000, 60_000, 1000],
    "cpu_count": [4, 64, 1],
    "cpu_capacity": [8000.0, 64000.0, 1000.0],
    "mem_capacity": [2_000_000, 1, 1],
}
FRAGMENTS = {
    "id": [7, 8, 7, 7, 6],
    "duration": [30_000, 60_000, 30_000, 30_000, 1],
    "cpu_usage": [1000, 9e9, 1000, 4000, 1],
}


def workload(folder, tasks=None, fragments=None):
    pd.DataFrame(TASKS | (tasks or {})).to_parquet(folder / "my_tasks.parquet")
    pd.DataFrame(FRAGMENTS | (fragments or {})).to_parquet(folder / "Fragments.parquet")
    return folder


@pytest.mark.parametrize(
    "times", [{}, {"submission_time": pd.to_datetime(TASKS["submission_time"], unit="ms")}]
)
def test_tasks_become_vms_and_megahertz_become_cores(tmp_path, times):
    scenario = import_opendc(workload(tmp_path, times))
    sizes = scenario.requests[["vm", "arrival_s", "lifetime_s", "vcpus", "ram_mb"]]
    assert sizes.to_numpy().tolist() == [["8", 0, 60, 64, 1], ["7", 60, 90, 4, 2000]]
    assert scenario.demand[["vm", "time_s", "cpu_cores"]].to_numpy().tolist() == [
        ["8", 0, 64],
        ["7", 60, 0.5],
        ["7", 120, 2],
    ]
    assert scenario.hosts["vcpus"].tolist() == [64]
    assert sum(note.endswith(": 1.") for note in scenario.about.notes) == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tasks": {"id": [7, 7, 9]}}, "has the task 7 twice"),
        ({"tasks": {"cpu_count": [1, None, 1]}}, "my_tasks.parquet, row 2: cpu_count is not a number"),
        ({"fragments": {"id": [1] * 5}}, "no task has"),
    ],
)
def test_a_fault_is_named(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        import_opendc(workload(tmp_path, **changes))


def test_a_missing_or_broken_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"needs one file named \*tasks.parquet"):
        import_opendc(tmp_path)
    (workload(tmp_path) / "Fragments.parquet").write_text("id,duration")
    with pytest.raises(InputError, match="is not a Parquet file"):
        import_opendc(tmp_path)


@pytest.mark.skipif(not SURF.exists(), reason="the SURF trace is not beside the checkout")
def test_the_surf_week_keeps_all_its_cpu_time():
    scenario, fragments = import_opendc(SURF), pd.read_parquet(SURF / "surf_fragments.parquet")
    demand, requests = scenario.demand, scenario.requests
    ends = (requests["arrival_s"] + requests["lifetime_s"]).to_numpy()[demand["vm"].cat.codes]
    until = demand.groupby("vm", observed=True)["time_s"].shift(-1).fillna(pd.Series(ends))
    assert len(requests) == 6295
    assert (until - demand["time_s"]) @ demand["cpu_cores"] == pytest.approx(
        fragments["cpu_usage"].sum() * 30 / 2100, rel=1e-4
    )
