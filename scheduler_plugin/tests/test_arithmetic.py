import math

import numpy as np
import pytest

from nova_loadaware.arithmetic.loads import (
    IMPOSSIBLE,
    Capacity,
    disk_load,
    last_step_before,
    minmax_scores,
    net_load,
    over_limit,
    share,
)
from nova_loadaware.samples import Sample

SAMPLE = Sample("a", 0, disk_mbyte_s=20, disk_iops=90, disk_busy=0.01, net_mbit_s=30, net_link=0.003)


@pytest.mark.parametrize("value", [None, math.nan])
def test_no_number_is_unknown_and_not_idle(value):
    assert share(value) is None


@pytest.mark.parametrize(
    ("used", "declared"), [(math.inf, None), (-math.inf, None), (-1, None), (1.3, None), (1001, 100)]
)
def test_what_no_host_can_do_is_impossible(used, declared):
    assert share(used, declared) == IMPOSSIBLE


@pytest.mark.parametrize(("of_speed", "expected"), [(0.9, 3), (None, 3), (3, IMPOSSIBLE)])
def test_traffic_may_exceed_the_declared_capacity_but_not_the_links_too(of_speed, expected):
    assert net_load(SAMPLE._replace(net_link=of_speed), Capacity(net_mbit_s=10)) == expected


def test_a_slightly_negative_load_is_idle():
    assert share(-0.01) == 0


@pytest.mark.parametrize(
    ("capacity", "expected"),
    [
        (Capacity(disk_mbyte_s=100, disk_iops=100), 0.9),
        (Capacity(disk_mbyte_s=25, disk_iops=900), 0.8),
        (Capacity(disk_mbyte_s=100), 0.2),
        (Capacity(disk_iops=45), 2.0),
        (Capacity(), 0.01),
    ],
)
def test_disk_load_is_the_larger_declared_share_else_time_under_strain(capacity, expected):
    assert disk_load(SAMPLE, capacity) == pytest.approx(expected)


def test_disk_load_is_unknown_when_a_declared_measure_is_missing():
    assert disk_load(SAMPLE._replace(disk_iops=None), Capacity(100, 100)) is None


def test_link_speed_stands_in_for_an_undeclared_capacity():
    assert net_load(SAMPLE, Capacity(net_mbit_s=100)) == pytest.approx(0.3)
    assert net_load(SAMPLE, Capacity()) == pytest.approx(0.003)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.1, 0.3, 0.9], [1, 0.75, 0]),
        ([0.1, 0.3, None, 0.9], [1, 0.75, 0, 0]),
        ([0.4, None], [1, 0]),
        ([0.4, 0.4], [1, 1]),
        ([None, None], [0, 0]),
        ([], []),
    ],
)
def test_minmax_scores(values, expected):
    assert minmax_scores(np.array(values, float)) == pytest.approx(expected)


def test_a_minimum_range_damps_only_small_differences():
    assert minmax_scores(np.array([0.10, 0.11]), min_range=0.2) == pytest.approx([1, 0.95])
    assert minmax_scores(np.array([0.1, 0.9]), min_range=0.2) == pytest.approx([1, 0])


def test_only_a_known_load_strictly_over_a_live_limit_counts():
    assert over_limit(np.array([0.91, 0.9, math.nan, 1.5]), np.array([0.9, 0.9, 0.9, 1])).tolist() == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(("time", "expected"), [(60, 0), (60.001, 60), (119, 60), (0, -60)])
def test_the_last_step_is_strictly_in_the_past(time, expected):
    assert last_step_before(time, 60) == expected
