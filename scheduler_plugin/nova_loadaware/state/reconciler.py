"""Keeps the ledger true to Placement, the earliest record that all scheduler machines share."""

from collections.abc import Callable, Mapping
from typing import Protocol, runtime_checkable

from nova_loadaware.hints import Vm
from nova_loadaware.state.bookings import LONG_AGO
from nova_loadaware.state.database import StorageError
from nova_loadaware.state.ledger import Ledger

# Providers read in one pass, which one worker of each machine makes in every refresh_interval.
_MOST_CHANGED = 200
_MOST_UNCHANGED = 20


class Allocations(Protocol):
    def generations(self) -> Mapping[str, int]:
        """Every resource provider's. One rises when a VM arrives, but not when one is deleted."""

    def consumers(self, provider: str) -> Mapping[str, Vm]: ...


@runtime_checkable
class Inventories(Protocol):
    """Allocations that also know what hosts keep for themselves. Those of any other keep nothing."""

    def reserved(self, provider: str) -> tuple[float, float]:
        """vCPUs, and RAM in MB."""


class Reconciler:
    def __init__(self, ledger: Ledger, allocations: Allocations, clock: Callable[[], float]) -> None:
        self._ledger, self._allocations, self._clock = ledger, allocations, clock
        self.problem: str | None = None

    def refresh(self, reload: bool = True) -> None:
        """Never raises. Without `reload`, no request may be served until the next call."""
        try:
            self._ledger.persistently(lambda: self._refresh(reload))
            self.problem = None
        except Exception as error:
            self.problem = f"the ledger was not refreshed: {error}"

    def _refresh(self, reload: bool) -> None:
        now = self._clock()
        if (last_read := self._ledger.begin_pass(now)) is not None:
            self._ledger.end_pass(now, self._try_pass(now, last_read))
        if reload:
            self._ledger.reload(now)

    def _try_pass(self, now: float, last_read: float) -> str | None:
        try:
            self._pass(now, last_read)
        except StorageError:
            raise
        except Exception as error:
            return f"Placement could not be read: {' '.join(str(error).split())[:200]}"
        return None

    def _pass(self, now: float, last_read: float) -> None:
        ledger, allocations = self._ledger, self._allocations
        live, known, picked = allocations.generations(), ledger.generations(), ledger.picked()
        ledger.forget(list(known.keys() - live.keys()))
        changed = [provider for provider in live if known.get(provider) != live[provider]]
        # A pick goes to the first provider that shows its VM, and an evacuee shows on two.
        changed.sort(key=lambda provider: (provider not in picked, provider not in known))
        del changed[_MOST_CHANGED:]
        if isinstance(allocations, Inventories):
            unread = sorted(live.keys() - ledger.reserving())
            for provider in list(dict.fromkeys(changed + unread))[:_MOST_CHANGED]:
                ledger.reserve(provider, *allocations.reserved(provider))
        for provider in dict.fromkeys(changed + ledger.longest_unread(now, _MOST_UNCHANGED)):
            # A stranger came after the last pass. At a provider's first reading, all are taken to be old.
            arrived = last_read if provider in known else LONG_AGO
            ledger.reconcile(provider, live[provider], allocations.consumers(provider), arrived, now)
