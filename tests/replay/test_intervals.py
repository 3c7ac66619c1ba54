import math

import numpy as np
import pytest
from scipy import stats

from weighbridge.report.intervals import of_groups, paired


def test_the_interval_is_that_of_a_paired_t_test():
    baselines = np.random.default_rng(0).normal(50, 20, 9)
    values = baselines + np.random.default_rng(1).normal(-3, 1, 9)
    found = paired(values, baselines, 0.9)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(values, baselines).confidence_interval(0.9)
    )
    assert found.is_clear


def test_one_pair_has_no_interval():
    found = paired([1], [3])
    assert (found.mean, found.low, found.high, found.is_clear) == (-2, None, None, False)


def test_no_difference_is_not_a_clear_one():
    assert not paired([1, 2], [1, 2]).is_clear


@pytest.mark.parametrize(("values", "baselines"), [([], []), ([1], [1, 2]), ([1, math.nan], [1, 2])])
def test_what_cannot_be_paired_is_refused(values, baselines):
    with pytest.raises(ValueError, match=r"pair|longer"):
        paired(values, baselines)


def test_the_unpaired_interval_is_welchs():
    values, baselines = [4, 9, 5.5], [1, 2, 1.5, 1.2, 3]
    found = of_groups(values, baselines).interval()
    expected = stats.ttest_ind(values, baselines, equal_var=False).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)
