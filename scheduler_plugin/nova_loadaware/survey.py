"""The load of a request's candidate hosts, read from one snapshot at one instant."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from nova_loadaware.arithmetic import RESOURCES, Loads
from nova_loadaware.monitor import Monitor
from nova_loadaware.names import Match
from nova_loadaware.snapshot import UNMEASURED

_MOST_LISTED = 10
_WHAT_TO_CHECK = {
    "cpu": "cpu_query",
    "ram": "ram_query",
    "disk": "disk_iops_query, disk_mbyte_s_query, disk_busy_query",
    "net": "net_mbit_s_query, net_link_query, and net_mbit_s where links report no speed",
}


class Host(Protocol):
    """The part of Nova's HostState that names a host."""

    host: str
    nodename: str
    host_ip: object


def listing(items: Sequence[str], separator: str = ", ") -> str:
    """Join items for a log line whose length must not grow with the cloud."""
    rest = len(items) - _MOST_LISTED
    return separator.join(items[:_MOST_LISTED]) + (f" and {rest} more" if rest > 0 else "")


class Survey:
    def __init__(self, monitor: Monitor, hosts: Sequence[Host]) -> None:
        self._source = monitor.source.name
        self._max_age = monitor.settings.max_sample_age
        self.hosts = hosts
        self.snapshot = monitor.snapshot
        self.now = monitor.clock()

        find = self.snapshot.directory.find
        matches = [find(host.host, host.nodename, host.host_ip) for host in hosts]
        self._ambiguous = _ambiguous(matches)
        self.summaries = [
            self.snapshot.hosts[match.targets[0]] if match.targets and index not in self._ambiguous else None
            for index, match in enumerate(matches)
        ]
        cutoff = self.now - self._max_age
        self.loads: list[Loads] = [
            summary.since(cutoff) if summary else UNMEASURED for summary in self.summaries
        ]
        self.any_measured = any(loads != UNMEASURED for loads in self.loads)

    def gaps(self) -> str | None:
        """Say which loads are unknown and why, or None if all are known."""
        lacking = [index for index, loads in enumerate(self.loads) if None in loads]
        if not lacking:
            return None
        problem = self.snapshot.problem
        if not problem and self.now - (self.snapshot.time or 0) > self._max_age:
            problem = f"has not answered for over {self._max_age:g} s"
        if problem and not self.any_measured:
            return f"{self._source} {problem}"

        causes = [problem] if problem else []
        ambiguities = [
            f"{self.hosts[i].nodename} ({' or '.join(fits)})" for i, fits in self._ambiguous.items()
        ]
        if ambiguities:
            causes.append(f"has only an ambiguous match for {listing(ambiguities)}")
        hosts_lacking = defaultdict(list)
        for index in lacking:
            if index not in self._ambiguous:
                pairs = zip(RESOURCES, self.loads[index], strict=True)
                hosts_lacking[tuple(name for name, load in pairs if load is None)].append(
                    self.hosts[index].host
                )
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
