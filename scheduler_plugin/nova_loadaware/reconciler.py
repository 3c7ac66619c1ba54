"""Keeps the ledger true to Placement, the earliest record that all scheduler machines share."""

from collections.abc import Callable, Mapping
from typing import Protocol

from nova_loadaware.hints import Vm
from nova_loadaware.ledger import Ledger

# Requests to Placement in one pass, which one worker of each machine makes in every refresh_interval.
_MOST_CHANGED = 200
_MOST_UNCHANGED = 20


class Allocations(Protocol):
    def generations(self) -> Mapping[str, int]:
        """Every resource provider's. One rises when a VM arrives, but not when one is deleted."""

    def consumers(self, provider: str) -> Mapping[str, Vm]: ...

    def is_migration(self, consumer: str) -> bool:
        """Whether it only holds the old place of a VM that is moving."""


class Reconciler:
    def __init__(self, ledger: Ledger, allocations: Allocations, clock: Callable[[], float]) -> None:
        self._ledger, self._allocations, self._clock = ledger, allocations, clock
        self.problem: str | None = None

    def refresh(self, reload: bool = True) -> None:
        """Never raises. Without `reload`, no request may be served until the next call."""
        try:
            now = self._clock()
            if (last_read := self._ledger.begin_pass(now)) is not None:
                self._ledger.end_pass(now, self._try_pass(now, last_read))
            if reload:
                self._ledger.reload(now)
            self.problem = None
        except Exception as error:
            self.problem = f"the ledger was not refreshed: {error}"

    def _try_pass(self, now: float, last_read: float) -> str | None:
        try:
            self._pass(now, last_read)
        except Exception as error:
            return f"Placement could not be read: {' '.join(str(error).split())[:200]}"
        return None

    def _pass(self, now: float, last_read: float) -> None:
        ledger, allocations = self._ledger, self._allocations
        live, known = allocations.generations(), ledger.generations()
        ledger.forget(list(known.keys() - live.keys()))
        changed = [provider for provider in live if known.get(provider) != live[provider]]
        changed.sort(key=lambda provider: provider not in known)  # news before a first reading
        due = changed[:_MOST_CHANGED] + ledger.longest_unread(now, _MOST_UNCHANGED)
        for provider in dict.fromkeys(due):
            vms = allocations.consumers(provider)
            # A stranger came after the last pass. At a provider's first reading, all are taken to be old.
            strangers = vms.keys() - ledger.expected(provider) if provider in known else ()
            since = {consumer: last_read for consumer in strangers if not allocations.is_migration(consumer)}
            ledger.reconcile(provider, live[provider], vms, since, now)
