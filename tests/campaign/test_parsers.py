"""samples/ holds real output: sysbench 1.0.20 against MariaDB, and Locust 2.48 against nginx, on loopback."""

import re
from pathlib import Path

import pytest

from weighbridge.errors import WeighbridgeError
from weighbridge.workloads import parsers


def sample(name):
    return (Path(__file__).parent / "samples" / name).read_text()


def test_sysbench():
    got = parsers.sysbench(sample("sysbench.txt"))
    assert (got.succeeded, got.failed, got.p95_ms) == (2940, 1, 9.06)
    assert got.throughput == pytest.approx(489.7, abs=0.1)


def test_sysbench_1_1_has_another_name_for_the_time():
    renamed = sample("sysbench.txt").replace("total time:", "time elapsed:")
    assert parsers.sysbench(renamed) == parsers.sysbench(sample("sysbench.txt"))


def test_an_interval_without_transactions_has_no_latency():
    intervals = parsers.sysbench(sample("sysbench-stalled.txt")).intervals
    assert [(each.throughput, each.p95_ms) for each in intervals] == [
        (534.89, 4.03),
        (0, None),
        (264.56, 7.04),
    ]


def test_a_run_without_transactions_has_no_figures():
    zeroed = re.sub(r"(transactions|errors|percentile):\s+[\d.]+", r"\1: 0", sample("sysbench.txt"))
    got = parsers.sysbench(zeroed)
    assert (got.throughput, got.p95_ms) == (None, None)


def test_output_that_is_cut_short_is_an_error():
    with pytest.raises(WeighbridgeError, match="transactions"):
        parsers.sysbench(sample("sysbench.txt").partition("SQL statistics")[0])
    with pytest.raises(WeighbridgeError, match="Aggregated"):
        parsers.locust(sample("locust.csv").splitlines()[0], 3)


def test_locust():
    got = parsers.locust(sample("locust.csv"), 3)
    assert (got.succeeded, got.failed, got.throughput, got.p95_ms) == (4963, 0, 4963 / 3, 3)


def test_a_server_that_never_answers_has_no_figures():
    assert "N/A" in sample("locust-silent.csv")
    got = parsers.locust(sample("locust-silent.csv"), 2)
    assert (got.throughput, got.p95_ms) == (None, None)


def test_fast_failures_win_neither_latency_nor_throughput():
    got = parsers.locust(sample("locust-refused.csv"), 2)
    assert (got.succeeded, got.failed, got.throughput, got.p95_ms) == (0, 2956, 0, None)


@pytest.mark.parametrize(("failed", "p95_ms"), [(49, 3), (50, None)])
def test_latency_is_withheld_beyond_one_failure_in_a_hundred(failed, p95_ms):
    got = parsers.locust(sample("locust.csv").replace(",4963,0,", f",4963,{failed},"), 3)
    assert (got.failed, got.p95_ms) == (failed, p95_ms)
