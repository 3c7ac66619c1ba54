"""What load to expect on each host, and from one more VM. Pure functions.

Unless it says otherwise, an array has a row for each host or VM and a column for each of RESOURCES, a load
is a share of the host's capacity, and NaN is unknown. No host's forecast uses another's measurements, so
that a host whose telemetry is wrong cannot reorder the others.
"""

from typing import NamedTuple

import numpy as np

from nova_loadaware.arithmetic.loads import RESOURCES
from nova_loadaware.arithmetic.tables import take
from nova_loadaware.options import Settings

_CPU, _DISK, _IOPS = 0, 2, 4
# A VM without hints is expected to use these shares of its vCPUs and RAM, and no disk or network.
USUAL_USE = np.array([0.2, 0.5])
_SMALLEST = 1e-3  # stands for a capacity of 0

UNMEASURED_LEVEL = 0.8
# These were fitted by replay, to two weeks of the Bitbrains trace.
_BACKGROUND_DEVIATION = 0.07
_TOWARDS_PEAK = 0.35  # where a host's usual level lies, on the way from its mean to its peak
_DEVIATION_PER_PEAK = np.array([0.37, 0.37, 0.11, 0.37])  # of that way; a disk's peaks are brief
_HINTS_AT_ONCE = 0.72  # a host's VMs do not all peak together
_HINTED_CPU_VARIANCE = 0.5  # beside that of a VM of which nothing is known
_LEAST_HINT = 0.3  # of what the VM would be expected to use without a hint
_MOST_HOSTS = 2.0  # that one VM counts for. With 1, a host half its size would seem to fit it
# Of the room that a host's peak has left. However false the hints, a saturated host is then still the worse.
_MOST_CLAIMED_BY_HINTS = 0.7


class Hosts(NamedTuple):
    latest: np.ndarray
    measured_at: np.ndarray
    mean: np.ndarray  # over the history window
    peak: np.ndarray
    capacity: np.ndarray  # a column for each of HINTS, in its unit
    allocated: np.ndarray  # vCPUs and RAM
    allocatable: np.ndarray


class Vms(NamedTuple):
    host: np.ndarray  # a row of Hosts
    since: np.ndarray  # when it was placed
    size: np.ndarray  # vCPUs and RAM
    apart: np.ndarray  # whether those are outside the pools that the new VM would use
    hints: np.ndarray  # a column for each of HINTS


class Forecast(NamedTuple):
    level: np.ndarray  # without the new VM; NaN for a resource that no host has measured
    variance: np.ndarray
    unseen: np.ndarray  # expected of VMs that the latest sample does not show yet
    demand: np.ndarray  # the new VM's, on each host
    demand_variance: np.ndarray


class Newcomer(NamedTuple):
    size: np.ndarray
    hints: np.ndarray  # stated, or else learned
    stated: np.ndarray


def forecast(hosts: Hosts, placed: Vms, new: Newcomer, now: float, settings: Settings) -> Forecast:
    size, hints = new.size, new.hints
    measured = ~np.isnan(hosts.latest)
    latest = np.where(measured, hosts.latest, UNMEASURED_LEVEL)
    mean = np.where(measured & ~np.isnan(hosts.mean), hosts.mean, latest)
    peak = np.fmax(hosts.peak, mean)
    usual = mean + _TOWARDS_PEAK * (peak - mean)
    capacity = np.where(hosts.capacity > 0, hosts.capacity, np.nan)
    whole = np.fmax(capacity[:, :2], _SMALLEST)
    cells = (placed.host + len(latest) * np.arange(len(RESOURCES))[:, None]).ravel()

    def by_host(values: np.ndarray) -> np.ndarray:
        return np.bincount(cells, values.ravel("F"), latest.size).reshape(latest.shape, order="F")

    measured_at = np.where(measured, hosts.measured_at, now - settings.max_sample_age)
    hidden = _fading(
        take(measured_at, placed.host) - placed.since[:, None], settings.vm_warmup + settings.rate_window
    )
    age = (now - placed.since)[:, None]
    sizes = placed.size * ~placed.apart / take(whole, placed.host)
    hinted = as_shares(placed.hints, take(capacity, placed.host))
    hinted[:, :2][placed.apart] = 0
    stated = np.fmax(hinted, 0)
    promised = _HINTS_AT_ONCE * by_host(stated * _fading(age, settings.hint_lifetime))
    shown = np.maximum(peak, latest) + by_host(stated * hidden)
    believable = shown + _MOST_CLAIMED_BY_HINTS * np.maximum(1 - shown, 0)

    expected = _expected(hinted, sizes)
    unseen = by_host(expected * hidden)
    level = np.maximum(np.maximum(usual, latest + unseen), np.minimum(promised, believable))
    variance = _BACKGROUND_DEVIATION**2 + (_DEVIATION_PER_PEAK * (peak - mean)) ** 2
    # A VM's swings count apart until the host's history has had time to show them.
    untried = np.maximum(hidden, _fading(age, settings.history_window))
    variance += by_host(_variance(expected, sizes, placed.hints) * untried)

    relative_size = size / whole
    asked = as_shares(hints[None, :], capacity)
    demand = _expected(asked, relative_size)
    # CPUs are shared out fairly, but at a saturated disk or link a VM waits behind a queue that no sample
    # shows. Its hint then counts twice; without one, the wait counts as much as that for a saturated CPU.
    saturation = np.clip((level[:, _DISK:] - UNMEASURED_LEVEL) / (1 - UNMEASURED_LEVEL), 0, 1)
    unstated = np.isnan(as_shares(new.stated[None, :], capacity)[:, _DISK:])
    queued = np.maximum(unstated * demand[:, [_CPU]], demand[:, _DISK:])
    demand[:, _DISK:] += saturation * queued
    level[:, ~measured.any(axis=0)] = np.nan
    return Forecast(level, variance, unseen, demand, _variance(demand, relative_size, hints[None, :]))


def _fading(age: np.ndarray, span: float) -> np.ndarray:
    """1 before age 0, falling evenly to 0 at `span`."""
    return np.clip(1 - age / span, 0, 1) if span else (age < 0).astype(float)


def as_shares(hints: np.ndarray, capacity: np.ndarray) -> np.ndarray:
    shares = hints / capacity
    shares[:, _DISK] = np.fmax(shares[:, _DISK], shares[:, _IOPS])
    return shares[:, : len(RESOURCES)]


def _expected(hinted: np.ndarray, relative_size: np.ndarray) -> np.ndarray:
    usual = np.zeros_like(hinted)
    usual[:, :2] = USUAL_USE * relative_size
    return np.minimum(np.where(np.isnan(hinted), usual, np.maximum(hinted, _LEAST_HINT * usual)), _MOST_HOSTS)


def _variance(expected: np.ndarray, relative_size: np.ndarray, hints: np.ndarray) -> np.ndarray:
    """Give or take as much again, except that vCPUs are mostly either idle or flat out."""
    variance = expected**2
    doubt = np.where(np.isnan(hints[:, _CPU]), 1.0, _HINTED_CPU_VARIANCE)
    variance[:, _CPU] = doubt * expected[:, _CPU] * np.minimum(relative_size[:, _CPU], 1.0)
    return variance
