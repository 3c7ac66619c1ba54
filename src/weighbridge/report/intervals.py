"""Differences with confidence intervals, for replays and live campaigns alike."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

# What a comparison is of the true one, where a side's figure is at a tool's cap. With both, it is neither.
Bound = Literal["lower", "upper", "unknown"]
_ROUNDING = 1e-9


class Difference(BaseModel):
    """The mean of (value - baseline). One pair says nothing of spread, so it has no interval."""

    pairs: int
    mean: float
    low: float | None
    high: float | None
    confidence: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero. One of no width says nothing of chance."""
        if self.low is None or self.high is None or is_point(self.low, self.high):
            return False
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Estimate:
    """A mean difference, with its standard error and degrees of freedom."""

    count: int
    mean: float
    error: float
    freedom: float

    @property
    def has_spread(self) -> bool:
        return self.error > _ROUNDING * max(abs(self.mean), 1e-3)

    def reach(self, risk: float) -> float:
        """Half the width of the interval that misses the truth with this chance."""
        return _t_quantile(self.freedom, 1 - risk / 2) * self.error

    def over(self, count: int) -> "Estimate":
        """What a run with that many repetitions, and the same spread, would give."""
        error = self.error * math.sqrt(self.count / count)
        return Estimate(count, self.mean, error, self.freedom * (count - 1) / (self.count - 1))

    def interval(self, confidence: float = 0.95) -> Difference:
        if not 0 < confidence < 1:
            raise ValueError(f"confidence must be between 0 and 1, not {confidence}")
        found = Difference(pairs=self.count, mean=self.mean, low=None, high=None, confidence=confidence)
        if self.count > 1:
            reach = self.reach(1 - confidence)
            found.low, found.high = self.mean - reach, self.mean + reach
        return found


@functools.lru_cache(maxsize=1024)
def _t_quantile(freedom: float, share: float) -> float:
    from scipy.special import stdtrit  # slow to import, and a single run does without

    return float(stdtrit(freedom, share))


def of_pairs(values: Sequence[float], baselines: Sequence[float]) -> Estimate:
    differences = [value - baseline for value, baseline in zip(values, baselines, strict=True)]
    if not differences or not all(map(math.isfinite, differences)):
        raise ValueError("a paired difference needs at least one pair, and finite values")
    count = len(differences)
    error = statistics.stdev(differences) / math.sqrt(count) if count > 1 else 0
    return Estimate(count, statistics.fmean(differences), error, count - 1)


def of_groups(values: Sequence[float], baselines: Sequence[float]) -> Estimate:
    """Welch's, for two samples that share nothing. `count` is the size of the smaller."""
    count = min(len(values), len(baselines))
    mean = statistics.fmean(values) - statistics.fmean(baselines)
    if count == 1:
        return Estimate(count, mean, 0, 0)
    parts = [(statistics.variance(side) / len(side), len(side) - 1) for side in (values, baselines)]
    variance = sum(part for part, _ in parts)
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts) if variance else 1
    return Estimate(count, mean, math.sqrt(variance), freedom)


def paired(values: Sequence[float], baselines: Sequence[float], confidence: float = 0.95) -> Difference:
    """Student's t interval. It takes the pairs to be independent of each other; say so where they are not."""
    return of_pairs(values, baselines).interval(confidence)


def is_point(low: float, high: float | None) -> bool:
    return high is not None and math.isclose(low, high, rel_tol=_ROUNDING, abs_tol=_ROUNDING**2)


def exp(logarithm: float) -> float:
    """An interval from two pairs can be wider than a float."""
    return math.exp(max(-300, min(logarithm, 300)))


def bound(ours_at_cap: bool, theirs_at_cap: bool) -> Bound | None:
    if ours_at_cap:
        return "unknown" if theirs_at_cap else "lower"
    return "upper" if theirs_at_cap else None


def keeps_its_sign(difference: float, bound: Bound | None) -> bool:
    """Whether it would, whatever the figures at the cap really were."""
    return bound in (None, "lower" if difference > 0 else "upper")
