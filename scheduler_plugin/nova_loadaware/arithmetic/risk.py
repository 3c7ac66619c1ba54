"""How much one more VM raises each host's risk of overload, and the score for that. Pure functions."""

import numpy as np

from nova_loadaware.arithmetic.forecast import Forecast

_NORMAL_TO_LOGISTIC = 1.7
_LIKELY = 0.5
# Beside the rise in expected excess, which has weight 1. Fitted by replay, like the forecast's constants.
_OVERLOAD_WEIGHT = 0.01
_BALANCE_WEIGHT = 0.003
_ALLOCATION_WEIGHT = 0.01
_STANDING_EXCESS_WEIGHT = 1.0
# Risks from 1e-9 to 10 fill the scale of scores.
_LEAST_EXPONENT, _MOST_EXPONENT = -9, 1


def load_risks(forecast: Forecast, vms: np.ndarray) -> np.ndarray:
    """For each host and resource; 0 for a resource that no host has measured. `vms` counts each host's."""
    before, after = forecast.level, forecast.level + forecast.demand
    excess_before, _ = _excess(before, forecast.variance)
    excess_after, overloaded = _excess(after, forecast.variance + forecast.demand_variance)
    # Where a host has no room, the excess is much the same as on any such. What differs is how many VMs bear
    # it, beside the candidate with the fewest; so such a host never gains on one that has room. VMs that
    # leave a resource idle lose nothing when the new one fills it.
    crowd = np.fmax(vms, 0)[:, None]
    fewest = crowd.min()
    users = fewest + (crowd - fewest) * np.clip(before, 0, 1)
    shared_out = ((users + 1) * excess_after - users * excess_before) / (fewest + 1)
    harm = np.where(
        (overloaded > _LIKELY).any(axis=1, keepdims=True), shared_out, excess_after - excess_before
    )
    # The last term tells hosts apart where overload is unthinkable, and where it is certain.
    return np.fmax(harm + _OVERLOAD_WEIGHT * overloaded + _BALANCE_WEIGHT * _rise(before, after), 0)


def standing_risks(level: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Of a host as it is, for each resource. Without the excess, heaping VMs on a lost host would be free."""
    excess, overloaded = _excess(level, variance)
    return overloaded + _STANDING_EXCESS_WEIGHT * excess


def allocation_risks(allocated: np.ndarray, allocatable: np.ndarray, size: np.ndarray) -> np.ndarray:
    """For each host. VMs that are idle today may wake, and a host that is full can take no small ones."""
    whole = np.where(allocatable > 0, allocatable, np.nan)
    rise = _rise(np.maximum(allocated, 0) / whole, (allocated + size) / whole)
    return _ALLOCATION_WEIGHT * np.fmax(rise, 0).sum(axis=1)


def scores(risks: np.ndarray) -> np.ndarray:
    """From 0 to 1, on a scale that no other host can stretch: a tenth of the risk is worth 0.1 more."""
    exponent = np.log10(np.clip(risks, 10.0**_LEAST_EXPONENT, 10.0**_MOST_EXPONENT))
    return (_MOST_EXPONENT - exponent) / (_MOST_EXPONENT - _LEAST_EXPONENT)


def _excess(level: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The expected load over capacity, and the chance of any, for a logistic distribution."""
    spread = np.sqrt(variance) / _NORMAL_TO_LOGISTIC
    distance = (level - 1) / spread
    odds = np.exp(np.minimum(distance, 30))  # beyond that, log(1 + odds) is the distance itself
    return spread * np.maximum(np.log1p(odds), distance), odds / (1 + odds)


def _rise(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    return np.square(np.square(after)) - np.square(np.square(before))
