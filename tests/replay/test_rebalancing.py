import dataclasses
import json
import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from weighbridge import api
from weighbridge.cli import app
from weighbridge.paths import PROJECT
from weighbridge.replay import engine
from weighbridge.scenario import RESOURCES, write

SCORER = PROJECT.parent / "shared/tools/score.py"
DAY, STEP = 86400, 300


@pytest.fixture(autouse=True)
def budget(monkeypatch):
    """These clouds are so small that they would earn a move in days."""
    options, usual = {"moves_per_100_vm_days": 10_000}, engine.simulated_settings
    monkeypatch.setattr(
        engine, "simulated_settings", lambda *given: dataclasses.replace(usual(*given), **options)
    )
    return options


@pytest.fixture(scope="module")
def restless(small):
    """VMs that come, go, and turn busy or idle, with a sample at every step of their lives."""

    def make(seed):
        random, vms, demand = np.random.default_rng(seed), {}, []
        for n in range(30):
            start, life = int(random.integers(40)), int(random.integers(3, 90))
            ram_mb = int(random.choice([2048, 8192, 30000]))
            vms[f"v{n}"] = {
                "arrival_s": start * STEP,
                "lifetime_s": life * STEP,
                "vcpus": 4,
                "ram_mb": ram_mb,
            }
            busy = (random.random(life) < 0.1).cumsum() % 2
            rates = (random.random((life, 4)) * 0.2 + 0.8) * np.outer(busy, [4, 1000, 40, 300])
            demand += [
                (f"v{n}", (start + at) * STEP, dict(zip(RESOURCES, rates[at].round(2), strict=True)))
                for at in range(life)
            ]
        return small({f"h{n}": {"ram_mb": 98304} for n in range(6)}, vms, demand)

    return make


def neighbours(small, hosts=None, about=None, **hog):
    """`hog` turns busy beside `db` after an hour, and a host stands empty."""
    vms = {"db": {"host": "a", "vcpus": 8, "ram_mb": 8192}, "hog": {"host": "a", "vcpus": 8} | hog}
    demand = [("db", 0, {"cpu_cores": 4}), ("hog", 3600, {"cpu_cores": 6})]
    return small(hosts or {"a": {}, "b": {}}, vms, demand, duration_s=DAY, **about or {})


@pytest.mark.parametrize(
    "policy", ["nova-default+rebalance", "headroom+rebalance+filter", "minmax+filter+rebalance"]
)
def test_one_move_parts_two_busy_vms_and_none_follows(small, policy):
    replayed = api.replay(neighbours(small), ["nova-default", policy])
    [move] = replayed.moves.itertuples()
    assert (move.source, move.target, move.end_s - move.start_s) == ("a", "b", STEP)
    assert 3600 < move.start_s <= 3600 + 3 * STEP
    overloaded_s = replayed.figures["overloaded_host_time_pct"] / 100 * 2 * DAY
    assert overloaded_s.tolist() == pytest.approx([DAY - 3600, move.end_s - 3600])


@pytest.mark.parametrize(
    "bound",
    [
        {"hosts": {"a": {}, "b": {"ram_mb": 256}}},
        {"hosts": {"a": {}, "b": {"zone": "far"}}},
        {"hosts": {"a": {}, "b": {"ram_mb": 4096}}, "extra_specs": {"loadaware:stay": "true"}},
        {"hosts": {"a": {}, "b": {"vcpus": 8, "cpu_cores": 1}}},
        {"hosts": {"a": {}, "b": {"ram_mb": 4096, "zone": "far"}}, "zone": "nova"},
        {
            "hosts": {"a": {"aggregates": ("ssd",)}, "b": {"ram_mb": 4096}},
            "about": {"aggregates": {"ssd": {"ssd": "1"}}},
            "extra_specs": {"ssd": "1"},
        },
        {
            "hosts": {"a": {}, "b": {"ram_mb": 4096}},
            "about": {"server_groups": {"g": {"policy": "affinity"}}},
            "server_group": "g",
        },
        {
            "hosts": {"a": {}, "b": {"ram_mb": 4096}},
            "about": {"server_groups": {"g": {"policy": "soft-affinity"}}},
            "server_group": "g",
        },
    ],
)
def test_nothing_moves_where_it_may_not_or_would_not_help(small, bound):
    scenario = neighbours(small, **bound)
    assert api.replay(scenario, ["nova-default+rebalance"]).moves.empty


@pytest.mark.parametrize(("profile", "host"), [("batch", "large"), ("desk", "small")])
def test_a_vm_without_hints_goes_where_earlier_ones_of_its_flavor_would_fit(small, profile, host):
    vms = {
        f"{kind}{n}": {"host": "large", "vcpus": 4, "profile": kind}
        for kind in ("desk", "batch")
        for n in range(8)
    }
    demand = [(name, 0, {"cpu_cores": 4 if name.startswith("batch") else 0.01}) for name in vms]
    vms["new"] = {"arrival_s": DAY / 2, "vcpus": 4, "profile": profile}
    hosts = {"small": {"vcpus": 32, "cpu_cores": 3}, "large": {"vcpus": 40, "ram_mb": 10**6}}
    assert engine.replay(small(hosts, vms, demand, duration_s=DAY), "headroom")[-1].host == host


@pytest.mark.parametrize("seed", range(4))
def test_moves_keep_the_rules(restless, seed):
    scenario = restless(seed)
    moves = api.replay(scenario, ["headroom+rebalance"]).moves
    assert len(moves) > 3
    assert ((moves[["start_s", "end_s"]] % STEP) == 0).all(axis=None)
    ram_mb = moves["vm"].map(scenario.requests.set_index("vm")["ram_mb"])
    assert (ram_mb * 2**20 * 8 / 1e6 / (moves["end_s"] - moves["start_s"]) <= 500).all()
    for _, own in (
        moves.melt(["start_s", "end_s"], ["source", "target"]).sort_values("start_s").groupby("value")
    ):
        assert (own["start_s"].to_numpy()[1:] >= own["end_s"].to_numpy()[:-1]).all()
    for _, own in moves.groupby("vm"):
        assert pd.Index([own["source"].iloc[0], *own["target"]]).is_unique


def test_the_budget_holds(restless, budget):
    budget["moves_per_100_vm_days"] = 50
    assert 0 < api.replay(restless(0), ["nova-ram+rebalance"]).figures["moves_per_100_vm_days"][0] <= 50


@pytest.mark.parametrize("seed", range(4))
def test_demand_from_an_instant_on_changes_no_placement_or_move_up_to_it(restless, seed):
    scenario, random = restless(seed), np.random.default_rng(seed)
    real = api.replay(scenario, ["headroom+rebalance"])
    instant = random.choice(real.moves["start_s"][1:])
    demand = scenario.demand.copy()
    later = demand["time_s"] >= instant
    demand.loc[later, list(RESOURCES)] = random.random((later.sum(), 4)) * [4, 1000, 90, 700]
    other = api.replay(dataclasses.replace(scenario, demand=demand), ["headroom+rebalance"])

    placed = (scenario.requests["arrival_s"] <= instant).to_numpy()
    assert real.placements[placed].equals(other.placements[placed])
    assert real.moves.query("start_s <= @instant").equals(other.moves.query("start_s <= @instant"))
    assert not real.moves.equals(other.moves)


@pytest.mark.skipif(not SCORER.exists(), reason="the independent scorer is not beside the checkout")
@pytest.mark.parametrize("seed", range(2))
def test_an_independent_scorer_accepts_the_moves_and_agrees(restless, seed, tmp_path):
    write(restless(seed), tmp_path / "in")
    command = ["replay", f"{tmp_path}/in", "--policies=nova-ram+rebalance", "--json", f"--out={tmp_path}/out"]
    ours = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)["scenarios"]["in"]
    theirs = json.loads(
        subprocess.check_output([sys.executable, SCORER, tmp_path / "in", tmp_path / "out/in/placements.csv"])
    )
    figures = ours[theirs.pop("policy")]
    assert theirs["moves_per_100_vm_days"] > 0
    assert all(math.isclose(figures[key], value, abs_tol=1e-9) for key, value in theirs.items())
    assert "The first moves of nova-ram+rebalance" in (tmp_path / "out/report.html").read_text()
