import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from weighbridge.replay import figures as figures_module
from weighbridge.replay.engine import replay
from weighbridge.replay.figures import measure
from weighbridge.replay.results import placements_csv
from weighbridge.scenario import RESOURCES, write

SCORER = Path(__file__).parents[3] / "shared" / "tools" / "score.py"


def on(*hosts):
    return [SimpleNamespace(host=host, cpu_s=0.002) for host in hosts]


@pytest.mark.skipif(not SCORER.exists(), reason="../shared/tools/score.py is not there")
def test_figures_equal_the_independent_scorers(random_scenario, tmp_path):
    scenario = random_scenario(2, tick=300, every=1)
    decisions = {policy: replay(scenario, policy) for policy in ("nova-default", "nova-ram", "minmax+filter")}
    write(scenario, tmp_path / "s")
    hosts = {policy: [decision.host for decision in made] for policy, made in decisions.items()}
    (tmp_path / "p.csv").write_text(placements_csv(scenario.requests["vm"], hosts))
    lines = subprocess.check_output([sys.executable, SCORER, tmp_path / "s", tmp_path / "p.csv"]).splitlines()
    assert len(lines) == 3
    for scored in map(json.loads, lines):
        ours, _ = measure(scenario, decisions[scored.pop("policy")])
        assert all(scored.values())
        assert ours.model_dump(include=set(scored)) == pytest.approx(scored, rel=1e-12)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("threshold", [1, 0.7])
def test_figures_off_any_grid_equal_a_count_tick_by_tick(random_scenario, seed, threshold):
    scenario = random_scenario(seed, tick=7)
    host_of = np.random.default_rng(seed).integers(5, size=40)
    ticks = np.arange(0, scenario.duration_s, 7)
    demand = np.zeros((40, len(ticks), 4))
    for vm, time, *values in scenario.demand.assign(vm=scenario.demand["vm"].cat.codes).values:
        demand[int(vm), ticks >= time] = values[:4]
    load, guests = np.zeros((5, len(ticks), 4)), np.zeros((5, len(ticks)))
    for vm in scenario.requests.itertuples():
        alive = (vm.arrival_s <= ticks) & (ticks < vm.arrival_s + vm.lifetime_s)
        load[host_of[vm.Index]] += demand[vm.Index] * alive[:, None]
        guests[host_of[vm.Index]] += alive
    capacity = scenario.hosts[list(RESOURCES)].to_numpy(float)[:, None]
    over = load > threshold * capacity

    got, _ = measure(scenario, on(*(f"h{row}" for row in host_of)), threshold)
    assert got.overloaded_host_time_pct == pytest.approx(100 * over.any(axis=2).mean())
    assert got.overloaded_hosts == over.any(axis=(1, 2)).sum() > 0
    assert got.vm_time_on_overloaded_host_pct == pytest.approx(
        100 * guests[over.any(axis=2)].sum() / guests.sum()
    )
    busy = (load > 0.8 * capacity).sum(axis=0)
    expected = {
        "overloaded_host_time_pct": 100 * over.mean(axis=(0, 1)),
        "unserved_pct": 100 * np.maximum(load - capacity, 0).sum(axis=(0, 1)) / load.sum(axis=(0, 1)),
        "imbalance_pct": 100 * (load / capacity).std(axis=0).mean(axis=0),
        "hosts_above_80_mean": busy.mean(axis=0),
        "hosts_above_80_peak": busy.max(axis=0),
    }
    for name, values in expected.items():
        assert [getattr(each, name) for each in got.resources.values()] == pytest.approx(values, abs=1e-5)


def test_a_worked_example(small):
    vms = {"x": {"arrival_s": 100, "lifetime_s": 5000}, "refused": {"arrival_s": 100}}
    demand = [
        ("x", 0, {"cpu_cores": 4}),  # full, which is not overloaded
        ("x", 500.5, {"cpu_cores": 6}),
        ("x", 501, {"disk_iops": 20}),
        ("x", 601, {}),
        ("refused", 100, {"cpu_cores": 99}),
    ]
    scenario = small({"a": {"cpu_cores": 4, "disk_iops": 10}, "idle": {}}, vms, demand, duration_s=1000)
    got, heat = measure(scenario, on("a", None))
    assert (got.refused, got.overloaded_hosts, got.decision_ms) == (1, 1, 2)
    assert got.overloaded_host_time_pct == pytest.approx(100 * 100.5 / 2000)
    assert got.vm_time_on_overloaded_host_pct == pytest.approx(100 * 100.5 / 900)
    assert got.unserved_cpu_pct == pytest.approx(100 * 1 / (4 * 400.5 + 3))
    assert (got.resources["disk"].overloaded_host_time_pct, got.resources["disk"].unserved_pct) == (5, 50)
    assert heat.rows == ["0" * 28 + "9" * 116 + "X" * 30 + "0" * 114, "0" * 288]


def test_refusing_everything_gives_figures_and_no_nan(small):
    got, _ = measure(small({"a": {}}, {"x": {}}), on(None))
    assert (got.refused, got.vm_time_on_overloaded_host_pct, got.unserved_cpu_pct) == (1, 0, 0)


def test_a_heat_map_of_many_hosts_keeps_the_share_that_is_overloaded(small):
    names = [f"h{n}" for n in range(1000)]
    hot = names[3::10]
    scenario = small(
        {name: {} for name in names}, {vm: {} for vm in hot}, [(vm, 0, {"cpu_cores": 9}) for vm in hot]
    )
    _, heat = measure(scenario, on(*hot))
    assert len(heat.rows) == figures_module.HEAT_ROWS
    assert [row[0] for row in heat.rows] == ["X"] * 10 + ["0"] * 90
