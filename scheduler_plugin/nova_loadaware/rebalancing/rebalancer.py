"""One turn of the live rebalancer: settle what it asked for earlier, plan, and perhaps move."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nova_loadaware.arithmetic.roster import key
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.rebalancing.planner import MEMORY_S
from nova_loadaware.rebalancing.proposal import Proposal, propose
from nova_loadaware.rebalancing.view import (
    Cloud,
    CloudError,
    Lease,
    Migration,
    RefusedError,
    TakenError,
    View,
)
from nova_loadaware.state.database import StorageError
from nova_loadaware.state.journal import Entry, Journal

_LOOK_S = 2  # between looks at the moves under way
_PATIENCE_S = 900  # after which a later turn finds out how they ended
_UNEQUAL_CLOCKS_S = 30  # between this machine and Nova's conductor
_BEGUN_WITHIN_S = 120
_RESTORED_WITHIN_S = 3600  # later, the status may have another cause


@dataclasses.dataclass
class Turn(Proposal):
    settled: list[Entry] = dataclasses.field(default_factory=list)  # earlier moves whose end is now known
    restored: list[Entry] = dataclasses.field(default_factory=list)


@dataclasses.dataclass
class Rebalancer:
    """Its owner refreshes `monitor` and `guests` before each turn."""

    cloud: Cloud
    monitor: Monitor
    guests: Guests
    journal: Journal
    tell: Callable[[Entry], object] = lambda entry: None  # of each line in the journal
    clock: Callable[[], float] = time.time
    sleep: Callable[[float], object] = time.sleep

    def turn(self, apply: bool) -> Turn:
        """Without `apply` it writes nothing, anywhere."""
        turn = Turn()
        try:
            self._plan(turn, apply)
            if apply and turn.moves:
                turn.moves = []
                with self.cloud.lease() as lease:
                    self._plan(turn, apply)  # again, since another rebalancer may have acted in between
                    self._carry_out(turn.moves, lease)
        except TakenError as error:
            turn.held = str(error)
        except (CloudError, StorageError) as error:
            turn.problem = str(error)
        return turn

    def _plan(self, turn: Turn, may_write: bool) -> None:
        now = self.clock()
        view, asked = self.cloud.view(now - MEMORY_S), self.journal.since(now - MEMORY_S)
        for index, entry in enumerate(asked):
            if entry.result == "under way" and (ended := _settled(entry, view.migrations, now)) != entry:
                asked[index] = self._note(ended) if may_write else ended
                turn.settled.append(ended)
        if may_write:
            turn.restored += self._restore(asked, view, now)
        view = view._replace(migrations=_with_own(view.migrations, asked))
        vars(turn).update(vars(propose(self.cloud, view, self.monitor, self.guests, now)))

    def _restore(self, asked: Sequence[Entry], view: View, now: float) -> Iterator[Entry]:
        """Nova may mark a VM ERROR although it runs on, and a tenant's tools might then rebuild it."""
        broken, roster = {(vm.uuid, vm.host) for vm in view.vms if vm.is_marked_broken}, self.guests.roster
        hosts, directory = {each.host: each for each in view.hosts}, self.monitor.snapshot.directory
        for entry in asked:
            if entry.result != "failed" or entry.is_restored or (entry.instance, entry.source) not in broken:
                continue
            failed = _migration_of(entry, view.migrations)
            [row] = roster.rows(np.array([key(entry.instance)]))
            if not failed or now - failed.ended > _RESTORED_WITHIN_S or row < 0 or entry.source not in hosts:
                continue
            # Only the hypervisor's own word counts, from a scrape after the failure.
            unseen_s = self.monitor.clock() - roster.vms["seen"][row] + self.monitor.settings.sample_interval
            sources = map(key, directory.find(*hosts[entry.source][:3]).targets)
            if unseen_s < now - failed.ended and [roster.vms["host"][row]] == list(sources):
                self.cloud.mark_active(entry.instance)
                yield self._note(dataclasses.replace(entry, is_restored=True))

    def _carry_out(self, moves: list[Entry], lease: Lease) -> None:
        """Keeps `moves` true as it goes, since it may end early."""
        for index, entry in enumerate(moves):
            lease.renew()
            moves[index] = entry = self._note(
                dataclasses.replace(entry, time=self.clock(), result="under way")
            )
            try:
                self.cloud.migrate(entry.instance, entry.target)
            except RefusedError as error:
                moves[index] = self._note(dataclasses.replace(entry, result="failed", cause=str(error)))
                break
        began = self.clock()
        while any(each.result == "under way" for each in moves) and self.clock() - began < _PATIENCE_S:
            self.sleep(_LOOK_S)
            lease.renew()
            known = self.cloud.migrations(moves[0].time - _UNEQUAL_CLOCKS_S)
            for index, entry in enumerate(moves):
                if entry.result == "under way" and (ended := _settled(entry, known, self.clock())) != entry:
                    moves[index] = self._note(ended)

    def _note(self, entry: Entry) -> Entry:
        self.journal.write(entry)
        self.tell(entry)
        return entry


def _migration_of(entry: Entry, migrations: Sequence[Migration]) -> Migration | None:
    earliest, latest = entry.time - _UNEQUAL_CLOCKS_S, entry.time + 10 * _BEGUN_WITHIN_S
    own = (
        m for m in migrations if m.instance == entry.instance and m.is_live and earliest <= m.began <= latest
    )
    return min(own, key=lambda each: each.began, default=None)


def _settled(entry: Entry, migrations: Sequence[Migration], now: float) -> Entry:
    """With the result that Nova's records show."""
    if not (found := _migration_of(entry, migrations)):
        if now - entry.time < _BEGUN_WITHIN_S:
            return entry
        cause = "Nova has no record of it: the request was never sent, or the VM has been deleted"
        return dataclasses.replace(entry, result="not begun", cause=cause)
    if found.ended > now + _UNEQUAL_CLOCKS_S:
        return entry
    return dataclasses.replace(entry, result="failed" if found.failure else "moved", cause=found.failure)


def _with_own(migrations: Sequence[Migration], asked: Sequence[Entry]) -> list[Migration]:
    """Nova keeps no record of a request that it refused, nor of the target of one that failed its checks."""
    known = list(migrations)
    for entry in (each for each in asked if each.result == "failed"):
        if found := _migration_of(entry, known):
            known[known.index(found)] = found._replace(target=entry.target)
        else:
            known.append(Migration(entry.instance, entry.source, None, entry.time, entry.time, entry.cause))
    return known
