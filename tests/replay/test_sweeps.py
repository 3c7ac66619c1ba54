import json
import os
import signal
import subprocess
import sys

import pytest
from distributed import Client
from typer.testing import CliRunner

from weighbridge import api
from weighbridge.cli import app
from weighbridge.errors import InputError
from weighbridge.processes import tethered
from weighbridge.replay import arms, runner, workers

SWEEP = {"nova-default.ram_weight_multiplier": [1, -9], "headroom.use_hints": [True, False]}
POLICIES = ["nova-default", "headroom"]


def test_each_combination_of_values_is_an_arm_and_each_seed_a_repetition(tmp_path):
    sets = ["--set", "headroom.use_hints=true,false", "--set", "headroom.history_window=600,900"]
    command = ["replay", "order-shuffled", "--policies", ",".join(POLICIES), *sets, "--repetitions", "3"]
    done = CliRunner().invoke(
        app, [*command, "--jobs", "1", "--json", "--out", str(tmp_path)], catch_exceptions=False
    )
    [group] = json.loads(done.stdout)["groups"]
    assert list(group["differences"]) == [
        f"headroom[use_hints={hints} history_window={window}]"
        for hints in ("true", "false")
        for window in (600, 900)
    ]
    assert (group["count"], group["unit"]) == (3, "repetitions")
    assert group["scenarios"] == ["order-shuffled", "order-shuffled.2", "order-shuffled.3"]
    assert all(
        each["overloaded_host_time_pct"]["low"] < each["overloaded_host_time_pct"]["high"]
        for each in group["differences"].values()
    )


def test_a_value_changes_the_replay_and_the_default_value_does_not():
    swept = api.replay("order-grouped", POLICIES, sweeps=SWEEP).placements
    plain = api.replay("order-grouped", POLICIES).placements
    same, stacked, hinted, blind = (own["host"].tolist() for _, own in swept.groupby("policy", sort=False))
    assert same + hinted == plain["host"].tolist()
    assert (stacked != same, blind != hinted) == (True, True)


def test_repetitions_of_several_scenarios_are_not_counted_as_more_scenarios():
    replayed = api.replay(["order-grouped", "order-shuffled"], POLICIES, repetitions=3)
    means = replayed.figures.pivot_table("overloaded_host_time_pct", "scenario", "policy")
    one, other = means["headroom"] - means["nova-default"]
    row = api.compare(replayed).set_index("policy").loc["headroom"]
    assert row["high"] - row["difference"] == pytest.approx(12.706 * abs(one - other) / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["headroom.use_hints"], "expected POLICY.OPTION"),
        (["minmax.use_hints=1"], "must begin with one of the policies"),
        (["headroom.use_hint=1"], "no such option use_hint"),
        (["headroom.history_window=a"], "bad value for history_window"),
        (["headroom.use_hints=1,1"], "named twice"),
        (["headroom.use_hints=1", "headroom.use_hints=0"], "given twice"),
        (["headroom.ram_weight_multiplier=0"], "both Nova and the plugin have"),
        (["nova-default.use_hints=0"], "does not use the plugin"),
        ([f"headroom.{name}={'1,' * 40}2" for name in ("vm_warmup", "history_window")], "limit is 1,000"),
    ],
)
def test_a_wrong_sweep_is_named(texts, cause):
    with pytest.raises(InputError, match=cause):
        arms.resolve(POLICIES, arms.parse_sweeps(texts))


@pytest.fixture
def cluster(tmp_path):
    """A Dask scheduler on loopback, with two workers of two threads in a folder that has no scenario."""
    file, processes = tmp_path / "scheduler.json", []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", f"--scheduler-file={file}"]
        processes.append(
            subprocess.Popen(
                tethered([*command, "--no-dashboard", "--dashboard-address=127.0.0.1:0"]), cwd=tmp_path
            )
        )

    try:
        start("scheduler", "--port=0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads=2", f"--local-directory={tmp_path}")
        with Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_same_results_even_if_a_worker_is_lost(cluster):
    chosen = arms.resolve(POLICIES, {key: list(map(str, values)) for key, values in SWEEP.items()})
    planned = runner.plan(["order-shuffled"], chosen, repetitions=3)

    def results(dask, after_each=lambda share: None):
        with workers.started(dask=dask) as hands:
            return {
                done.result.name: (
                    done.hosts,
                    [
                        each.figures.model_dump(exclude={"decision_ms"})
                        for each in done.result.outcomes.values()
                    ],
                )
                for done in runner.each(planned, hands, after_each)
            }

    pids, killed = cluster.run(os.getpid), []

    def kill_one_that_holds_a_scenario(share):
        if not killed:
            holder = next(
                worker for key, (worker, *_) in cluster.who_has().items() if key.startswith("loads")
            )
            killed.append(os.kill(pids[holder], signal.SIGKILL))

    assert results(cluster.scheduler.address, kill_one_that_holds_a_scenario) == results(None)
    assert len(cluster.nthreads()) == 1
