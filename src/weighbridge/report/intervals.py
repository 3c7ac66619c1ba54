"""Differences with confidence intervals, for replays and live campaigns alike."""

import math
import statistics
from collections.abc import Sequence

from pydantic import BaseModel


class Difference(BaseModel):
    """The mean of (value - baseline). One pair says nothing of spread, so it has no interval."""

    pairs: int
    mean: float
    low: float | None
    high: float | None
    confidence: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out zero."""
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def paired(values: Sequence[float], baselines: Sequence[float], confidence: float = 0.95) -> Difference:
    """Student's t interval. It takes the pairs to be independent of each other; say so where they are not."""
    differences = [value - baseline for value, baseline in zip(values, baselines, strict=True)]
    if not differences or not all(map(math.isfinite, differences)):
        raise ValueError("a paired difference needs at least one pair, and finite values")
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, not {confidence}")
    count = len(differences)
    error = statistics.stdev(differences) / math.sqrt(count) if count > 1 else None
    return _interval(count, statistics.fmean(differences), error, count - 1, confidence)


def unpaired(values: Sequence[float], baselines: Sequence[float], confidence: float = 0.95) -> Difference:
    """Welch's interval, for two samples that share nothing. `pairs` is the size of the smaller."""
    count = min(len(values), len(baselines))
    mean = statistics.fmean(values) - statistics.fmean(baselines)
    if count == 1:
        return _interval(count, mean, None, 0, confidence)
    parts = [(statistics.variance(side) / len(side), len(side) - 1) for side in (values, baselines)]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts) if variance else 1
    return _interval(count, mean, math.sqrt(variance), freedom, confidence)


def _interval(count: int, mean: float, error: float | None, freedom: float, confidence: float) -> Difference:
    if error is None:
        return Difference(pairs=count, mean=mean, low=None, high=None, confidence=confidence)

    from scipy.special import stdtrit  # slow to import, and a single run does without

    reach = stdtrit(freedom, (1 + confidence) / 2) * error
    return Difference(pairs=count, mean=mean, low=mean - reach, high=mean + reach, confidence=confidence)
