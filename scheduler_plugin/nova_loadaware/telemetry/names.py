"""Matching Nova's names for a host to a telemetry source's."""

import ipaddress
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple


class Match(NamedTuple):
    targets: tuple[str, ...]  # the source's names that fit; more than one is an ambiguity
    rank: int  # lower is surer


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _plain(name: str) -> str:
    """Drop a port, brackets, a final dot and letter case."""
    if not _is_address(name):
        stem, colon, port = name.rpartition(":")
        name = (stem if colon and port.isdigit() else name).strip("[]")
    return name.lower().rstrip(".")


def _short(name: str) -> str:
    return name if _is_address(name) else name.partition(".")[0]


class Directory:
    """Looks hosts up among a source's targets, given as {name: what that host calls itself}."""

    def __init__(self, nodenames: Mapping[str, str | None]) -> None:
        self.nodenames = nodenames
        self.rows = {target: row for row, target in enumerate(nodenames)}
        self.located: dict[tuple[str, str], int] = {}  # rows that surveys have found, by Nova's two names
        self._by_label: dict[str, set[str]] = defaultdict(set)
        self._by_nodename: dict[str, set[str]] = defaultdict(set)
        self._by_short_name: dict[str, set[str]] = defaultdict(set)
        self._matches: dict[tuple[str, str | None, object], Match] = {}
        for target, nodename in nodenames.items():
            for index, name in ((self._by_label, target), (self._by_nodename, nodename)):
                if name:
                    index[_plain(name)].add(target)
                    self._by_short_name[_short(_plain(name))].add(target)

    def find(self, host: str, hypervisor: str | None = None, address: object = None) -> Match:
        key = host, hypervisor, address
        match = self._matches.get(key)
        if match is None:
            match = self._matches[key] = self._search(_plain(host), _plain(hypervisor or host), address)
        return match

    def _search(self, host: str, hypervisor: str, address: object) -> Match:
        clues = [
            self._by_label.get(hypervisor),
            self._by_label.get(str(address)) if address else None,
            self._by_nodename.get(hypervisor),
            self._by_label.get(host),
            self._by_nodename.get(host),
            self._ignoring_domain(host, hypervisor),
        ]
        fitting: set[str] = set()
        for rank, targets in enumerate(clues):
            if targets:  # the surest clue picks the targets, and later ones can only narrow them
                fitting = (fitting & targets or fitting) if fitting else targets
                if len(fitting) == 1:
                    return Match(tuple(fitting), rank)
        return Match(tuple(sorted(fitting)), len(clues))

    def _ignoring_domain(self, host: str, hypervisor: str) -> set[str]:
        """Match where one side has no domain. Two different domains are two different hosts."""
        shorts = {_short(host), _short(hypervisor)}
        has_domain = shorts != {host, hypervisor}
        indexes = (self._by_label, self._by_nodename) if has_domain else (self._by_short_name,)
        return {target for index in indexes for short in shorts for target in index.get(short, ())}
