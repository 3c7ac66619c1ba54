import copy

import numpy as np
import pytest

from nova_loadaware.arithmetic import habits, moves

CAPACITY = [10, 65536, 400, 1000, np.inf]


def fleet(hosts, cores, on, ram_mb=1024):
    level = np.outer(cores, [1.0, 0, 0, 0, 0])
    vms = moves.Vms(np.array(on), level, level * 0, np.broadcast_to(ram_mb, len(on)), np.ones(len(on), bool))
    return moves.Hosts(np.tile(CAPACITY, (hosts, 1)), np.ones(hosts, bool)), vms


def plan(hosts, vms, most=9):
    return moves.plan(hosts, vms, lambda vm, targets: int(targets[0]), moves.Budget(most, most), 9)


def test_a_move_has_its_reason_and_asking_changes_nothing():
    given = fleet(3, [7, 6, 6], [0, 0, 1])
    before = copy.deepcopy(given)
    [move] = plan(*given)
    assert (move.source, move.target, move.resource, move.level) == (0, 2, "cpu_cores", 1.3)
    assert move.copy_s == pytest.approx(2**30 * 8 / 500e6)
    assert move.gain > 1
    assert plan(*given) == [move]
    np.testing.assert_equal(given, before)


def test_of_two_that_help_alike_the_one_that_is_quicker_to_copy_goes():
    assert [move.vm for move in plan(*fleet(2, [6, 6], [0, 0], [60000, 1024]))] == [1]


@pytest.mark.parametrize(
    ("cores", "on"),
    [([3, 3], [0, 0]), ([14], [0]), ([6, 6, 6, 6], [0, 0, 1, 1])],
    ids=["no risk", "too big anywhere", "no room"],
)
def test_a_move_that_gains_nothing_is_not_made(cores, on):
    assert plan(*fleet(2, cores, on)) == []


def test_the_worst_host_comes_first_and_no_host_is_in_two_moves():
    hosts, vms = fleet(4, [6, 6, 8, 8], [0, 0, 1, 1])
    assert [(move.source, move.target) for move in plan(hosts, vms)] == [(1, 2), (0, 3)]
    assert [move.source for move in plan(hosts, vms, most=1)] == [1]
    hosts.is_free[2] = False
    assert [(move.source, move.target) for move in plan(hosts, vms)] == [(1, 3)]


def test_a_young_vms_habits_are_the_plain_mean_and_variance_of_its_samples():
    known = habits.Habits.unknown(1)
    for cores in (1, 2, 6):
        known = habits.updated(known, np.full((1, 5), cores), np.zeros((1, 5), bool), 60)
    assert (known.level[0, 0], known.variance[0, 0]) == pytest.approx((3, np.var([1, 2, 6])))
