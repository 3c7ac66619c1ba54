"""What the measured VMs teach: what to expect of a new one, and how hosts' histories are out of date."""

from typing import NamedTuple

import numpy as np

from nova_loadaware.arithmetic.forecast import USUAL_USE
from nova_loadaware.arithmetic.roster import NONE, Roster, habits_of
from nova_loadaware.hints import HINTS

# These were fitted by replay, to two weeks of the Bitbrains trace.
_BUSY_DEVIATIONS = 2.0  # above its mean, a VM is in the busy hours that a hint describes
_PEAK_DEVIATIONS = 3.0
_WELL_KNOWN_S = 6 * 3600  # a VM that was watched for less counts in proportion
_WIDER_GUESS = 1.0  # counts as so many VMs, against those of a narrower kind


def _units(size: np.ndarray) -> np.ndarray:
    """RAM goes by a VM's RAM, and all else by its vCPUs."""
    return size[..., [0, 1, 0, 0, 0]]


class Kinds:
    """What VMs use for their size, by flavor, project and image."""

    def __init__(self, roster: Roster) -> None:
        vms = roster.vms
        sized = (vms["size"] > 0).all(axis=1)
        habits, self._kinds = habits_of(vms), vms["kind"][sized].T.copy()
        busy = (habits.mean + _BUSY_DEVIATIONS * np.sqrt(habits.variance))[sized]
        self._use = busy / _units(vms["size"][sized])
        self._use[:, :2] = np.minimum(self._use[:, :2], 1)
        self._weights = np.minimum(habits.watched_s[sized, 0] / _WELL_KNOWN_S, 1)
        self._of_all = self._narrowed(np.pad(USUAL_USE, (0, len(HINTS) - 2)), slice(None))
        self._knows_any = self._weights.sum() >= 1

    def hints(self, kind: tuple[int, ...], size: np.ndarray) -> list[float | None]:
        """From all VMs, then from those of its flavor, of its project too, and of its image too."""
        if not self._knows_any:
            return [None] * len(HINTS)
        guess, alike = self._of_all, np.ones(len(self._weights), bool)
        for wanted, theirs in zip(kind, self._kinds, strict=True):
            if wanted != NONE:
                alike &= theirs == wanted
                guess = self._narrowed(guess, np.flatnonzero(alike))
        return (guess * _units(size)).tolist()

    def _narrowed(self, wider: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        weights = self._weights[rows]
        return (weights @ self._use[rows] + _WIDER_GUESS * wider) / (weights.sum() + _WIDER_GUESS)


class Turnover(NamedTuple):
    """Of VMs within the history window. A row for each host, and a column for each of HINTS in its unit."""

    left_mean: np.ndarray  # their part in the host's mean
    left_peak: np.ndarray
    came_mean: np.ndarray  # what the host's mean lacks of them
    mean: np.ndarray  # of the VMs that it has now
    swing: np.ndarray  # from that to their peak

    @classmethod
    def of(cls, roster: Roster, hosts: np.ndarray, now: float, window_s: float) -> "Turnover":
        """`hosts` are keys."""
        order, start = np.argsort(hosts), now - window_s

        def by_host(vms: np.ndarray, values: np.ndarray) -> np.ndarray:
            rows = order[np.searchsorted(hosts, vms["host"], sorter=order) % len(hosts)]
            rows[(hosts[rows] != vms["host"]) | (vms["host"] == NONE)] = len(hosts)
            return np.column_stack([np.bincount(rows, each, len(hosts) + 1)[:-1] for each in values.T])

        def covered(vms: np.ndarray, until: np.ndarray | float) -> np.ndarray:
            return np.clip((until - np.maximum(vms["since"], start)) / window_s, 0, 1)[:, None]

        vms, departed = roster.vms, roster.departed[roster.departed["seen"] > start]
        here, left = habits_of(vms), habits_of(departed)
        return cls(
            by_host(departed, left.mean * covered(departed, departed["seen"])),
            by_host(departed, left.mean + _PEAK_DEVIATIONS * np.sqrt(left.variance)),
            by_host(vms, here.mean * (1 - covered(vms, now)) * (vms["since"] > start)[:, None]),
            by_host(vms, here.mean),
            _PEAK_DEVIATIONS * np.sqrt(by_host(vms, here.variance)),
        )


def followed(mean: np.ndarray, peak: np.ndarray, shares: Turnover) -> tuple[np.ndarray, np.ndarray]:
    """A host's mean and peak, had it always had the VMs that it has now. All are shares of its capacity."""
    stayed = np.maximum(mean - shares.left_mean, np.minimum(mean, shares.mean))
    mean = np.minimum(np.clip(shares.mean, stayed, stayed + shares.came_mean), 1)
    return mean, np.maximum(np.minimum(peak, np.maximum(peak - shares.left_peak, mean + shares.swing)), mean)
