"""What each VM usually does and what it does now, from its own samples. Pure functions.

An array has a row for each VM, and a column for each of HINTS in that hint's unit.
"""

from typing import NamedTuple

import numpy as np

from nova_loadaware.hints import HINTS

# These were fitted by replay, to two weeks of the Bitbrains trace.
_SLOW_S, _QUICK_S = 86400.0, 600.0
_LASTING = 0.7  # the part of a departure from the usual that is expected to go on
_HIDDEN = 1.3  # what a VM on a saturated host is taken to want, over what it is served


class Habits(NamedTuple):
    watched_s: np.ndarray  # one column
    mean: np.ndarray
    square: np.ndarray  # the mean of the square
    lately: np.ndarray

    @classmethod
    def unknown(cls, vms: int) -> "Habits":
        return cls(np.zeros((vms, 1)), *np.zeros((3, vms, len(HINTS))))

    @property
    def level(self) -> np.ndarray:
        """What to expect in the coming hours."""
        return self.mean + _LASTING * (self.lately - self.mean)

    @property
    def variance(self) -> np.ndarray:
        return np.maximum(self.square - self.mean**2, 0)


def updated(habits: Habits, served: np.ndarray, saturated: np.ndarray, step_s: float) -> Habits:
    """After one more sample of each. `saturated` says where a VM's host had no more to give."""
    wanted, watched_s = served * np.where(saturated, _HIDDEN, 1), habits.watched_s + step_s

    def towards(old: np.ndarray, new: np.ndarray, memory_s: float) -> np.ndarray:
        return old + (new - old) * np.minimum(step_s / np.minimum(watched_s, memory_s), 1)

    return Habits(
        watched_s,
        towards(habits.mean, wanted, _SLOW_S),
        towards(habits.square, wanted**2, _SLOW_S),
        towards(habits.lately, wanted, _QUICK_S),
    )
