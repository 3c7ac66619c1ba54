"""The load of a request's candidate hosts, read from one snapshot at one instant."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Protocol

import numpy as np

from nova_loadaware.arithmetic.loads import RESOURCES, Loads
from nova_loadaware.arithmetic.tables import take
from nova_loadaware.monitor import Monitor
from nova_loadaware.scheduling.pools import Needs, Pools
from nova_loadaware.telemetry.names import Match

_MOST_LISTED = 10
_NO_ROW = -1
_WHAT_TO_CHECK = {
    "cpu": "cpu_query",
    "ram": "ram_query",
    "disk": "disk_iops_query, disk_mbyte_s_query, disk_busy_query",
    "net": "net_mbit_s_query, net_link_query, and net_mbit_s where links report no speed",
}


class Host(Protocol):
    """The part of Nova's HostState that names a host."""

    @property
    def host(self) -> str: ...
    @property
    def nodename(self) -> str: ...
    @property
    def host_ip(self) -> object: ...


def listing(items: Sequence[str], separator: str = ", ") -> str:
    """Join items for a log line whose length must not grow with the cloud."""
    rest = len(items) - _MOST_LISTED
    return separator.join(items[:_MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")


class Survey:
    def __init__(self, monitor: Monitor, hosts: Sequence[Host], needs: Needs | None = None) -> None:
        """With a VM's `needs`, hosts are HostStates and loads are of the pools that it would use."""
        self._source, self._known_as = monitor.source.name, monitor.known_as
        self._max_age = monitor.settings.max_sample_age
        self.hosts, self.needs = hosts, needs or Needs()
        self.names: list[tuple[str, str]] = list(map(attrgetter("host", "nodename"), hosts))
        self.snapshot = monitor.snapshot
        self.now = monitor.clock()

        self._ambiguous: dict[int, tuple[str, ...]] = {}
        self.rows = self._locate()  # in the snapshot's arrays
        self.times = take(self.snapshot.times, self.rows)
        # A row for each host and a column for each resource. NaN is unknown, or stale.
        fresh = np.abs(self.now - self.times) < self._max_age  # either way, as a clock may be set back
        self._whole = np.where(fresh, take(self.snapshot.loads, self.rows), np.nan)
        insides = self.snapshot.insides
        self.pools = Pools(insides, self.rows, hosts, needs) if insides and needs else None
        self.shares = self.pools.narrowed(self._whole) if self.pools else self._whole
        if self.pools and monitor.inspector and (worth_reading := self.pools.worth_reading()):
            targets = list(self.snapshot.hosts)
            monitor.inspector.divided.update(targets[self.rows[i]] for i in worth_reading)
        self._unknown = np.isnan(self.shares)
        self.any_measured = not self._unknown.all()

    @functools.cached_property
    def loads(self) -> list[Loads]:
        return [tuple(None if math.isnan(load) else load for load in row) for row in self.shares.tolist()]

    @property
    def sure_shares(self) -> np.ndarray:
        """`shares`, but the least that a load can be where that has the most."""
        return self.pools.at_least(self._whole) if self.pools else self.shares

    def guesses(self) -> str | None:
        if not (rows := self.pools.guessed(self._whole) if self.pools else []):
            return None
        return (
            f"it is not known which CPUs of {listing([self.hosts[row].host for row in rows])} the VM would "
            "run on, or how busy each is, so the worst case was assumed"
        )

    @functools.cached_property
    def ages(self) -> np.ndarray:
        """Of each host's oldest load that counts."""
        return self.now - functools.reduce(np.fmin, np.where(self._unknown, np.nan, self.times).T)

    def _locate(self) -> np.ndarray:
        directory = self.snapshot.directory
        known = map(directory.located.get, self.names, itertools.repeat(_NO_ROW))
        rows = np.fromiter(known, int, len(self.names))
        doubt = False
        for index in np.flatnonzero(rows == _NO_ROW).tolist():
            targets = self._find(self.hosts[index]).targets
            doubt |= len(targets) > 1
            if len(targets) == 1:
                rows[index] = directory.located[self.names[index]] = directory.rows[targets[0]]
        if doubt or (np.bincount(rows[rows != _NO_ROW]) > 1).any():
            self._ambiguous = _ambiguous([self._find(host) for host in self.hosts])
            rows[list(self._ambiguous)] = _NO_ROW
        return rows

    def _find(self, host: Host) -> Match:
        names = self._known_as[host.nodename] = host.host, host.nodename, host.host_ip
        return self.snapshot.directory.find(*names)

    def gaps(self) -> str | None:
        """Say which loads are unknown and why, or None if all are known."""
        history_problem = self.snapshot.history_problem
        if not self._unknown.any():
            return history_problem and f"{self._source} {history_problem}"
        lacking = np.flatnonzero(self._unknown.any(axis=1)).tolist()
        problem = self.snapshot.problem
        if not problem and self.now - (self.snapshot.time or 0) > self._max_age:
            problem = f"has not answered for over {self._max_age:g} s"
        if problem and not self.any_measured:
            return f"{self._source} {problem}"

        causes = [cause for cause in (problem, history_problem) if cause]
        ambiguities = [
            f"{self.hosts[i].nodename} ({' or '.join(fits)})" for i, fits in self._ambiguous.items()
        ]
        if ambiguities:
            causes.append(f"has only an ambiguous match for {listing(ambiguities)}")
        hosts_lacking = defaultdict(list)
        for index in lacking:
            if index not in self._ambiguous:
                resources = tuple(itertools.compress(RESOURCES, self._unknown[index].tolist()))
                hosts_lacking[resources].append(self.hosts[index].host)
        causes += [self._lack(resources, listing(names)) for resources, names in hosts_lacking.items()]
        return f"{self._source} {'; '.join(causes)}"

    def _lack(self, resources: tuple[str, ...], hosts: str) -> str:
        recent = f"from the last {self._max_age:g} s for {hosts}"
        if resources == RESOURCES:
            return f"has no sample {recent}"
        if resources == ("cpu", "disk", "net"):  # all that is a rate
            check = "rate_window, which must span several scrapes"
        else:
            check = ", ".join(_WHAT_TO_CHECK[resource] for resource in resources)
        return f"has no usable {', '.join(resources)} sample {recent} (check {check})"


def _ambiguous(matches: Sequence[Match]) -> dict[int, tuple[str, ...]]:
    """Find the hosts that fit several targets, or a target that another host fits at least as well."""
    found = {index: match.targets for index, match in enumerate(matches) if len(match.targets) > 1}
    claims = [match.targets for match in matches if len(match.targets) == 1]
    if len(set(claims)) < len(claims):
        ranks = defaultdict(list)
        for match in matches:
            ranks[match.targets].append(match.rank)
        for rivals in ranks.values():
            rivals.sort()
        for index, match in enumerate(matches):
            rivals = ranks[match.targets]
            if match.targets and len(rivals) > 1 and match.rank >= rivals[1]:
                found[index] = match.targets
    return found
