"""One campaign at a time has a cloud, from whichever machine, and gives it back as it was."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from weighbridge.errors import WeighbridgeError, cloud_errors
from weighbridge.testbed import logins, unfinished

# openstacksdk is slow to import, so the methods import what needs it.
if TYPE_CHECKING:
    from openstack.connection import Connection

    from weighbridge.campaign.claim import Claim
    from weighbridge.testbed.driver import Driver

Answer = TypeVar("Answer")


def is_abandoned(found: "Claim") -> bool:
    """The machine that ran a campaign knows of its death at once; others wait for the claim to lapse."""
    return found.has_lapsed or any(each.claim == found.id for each in unfinished.on_this_machine())


def running(found: "Claim") -> str:
    from weighbridge.campaign.claim import LAPSE_S

    return (
        f"another campaign is running on this cloud, {found}. It was last heard from {found.silent_s:.0f} s "
        f"ago, and counts as killed after {LAPSE_S} s"
    )


class Custody:
    def __init__(self, driver: "Driver") -> None:
        self._driver = driver
        self._connection: Connection | None = None
        self._claim_id = ""  # while this process has the cloud
        self._switched = False

    def look(self) -> "Claim | None":
        """None too if the cloud does not answer. Schedulers under a trial refuse other changes anyway."""
        from weighbridge.campaign import claim

        try:
            found = self._call(claim.read)
        except WeighbridgeError:
            self._connection = None  # it would remember that an API was down
            return None
        for each in self._own_notes():
            if not found or found.id != each.claim:  # another command has put the cloud back
                each.note.unlink(missing_ok=True)
        return found

    def require_free(self) -> "Claim | None":
        """Raise if a campaign is running. Returns the claim of one that was killed."""
        if (found := self.look()) and not is_abandoned(found):
            raise WeighbridgeError(f"nothing was changed: {running(found)}")
        return found

    def settle(self) -> None:
        """Before a change that is to last: refuse a running campaign, and undo a killed one."""
        if self.require_free():
            with self.taken():
                pass

    @property
    def awaits_cloud(self) -> bool:
        """A campaign of this machine was killed, and the cloud does not answer, so it cannot be undone."""
        return not self.look() and bool(self._own_notes())

    def restore(self) -> None:
        """Undo a killed campaign, even one whose claim is gone."""
        if not self.look():  # if the API is down, the schedulers at least can go back
            for each in self._own_notes():
                self._driver.restore_schedulers(each.claim)
        with self.taken(undo_first=True):
            pass

    @contextmanager
    def taken(self, undo_first: bool = False) -> Iterator[None]:
        """Claim the cloud, after undoing a killed campaign. Policies that are set meanwhile end with it."""
        from weighbridge.campaign import claim

        driver, own, killed = self._driver, claim.new_id(), self.require_free()
        self._call(claim.read)  # so that no note is left for a cloud that does not answer
        with unfinished.noted(driver.state_dir, own, driver.inventory) as note:
            if killed:
                driver.progress(f"Putting back what a killed campaign left; it was {killed}", "")
                self._call(lambda connection: claim.end(connection, killed.id))
            if not self._call(lambda connection: claim.make(connection, own, driver.name)):
                note.unlink()
                raise WeighbridgeError("nothing was changed: another campaign is running on this cloud")
            with _Renewal(lambda: self._call(lambda each: claim.renew(each, own, driver.name))) as renewal:
                if killed or undo_first:
                    self._undo()
                self._claim_id, self._switched = own, False
                try:
                    yield
                finally:
                    self._claim_id, renewal.interrupts = "", False
                    self._give_back(own, sys.exception())
                    note.unlink(missing_ok=True)

    def for_switch(self) -> str:
        """The campaign that a switch of policy is about to be made for; empty if it is to last."""
        self._switched = True
        return self._claim_id

    def _own_notes(self) -> list[unfinished.Unfinished]:
        return [each for each in unfinished.on_this_machine() if each.testbed == self._driver.name]

    def _undo(self) -> None:
        from weighbridge.campaign import confinement, preparation

        driver = self._driver
        driver.restore_schedulers()
        self._call(confinement.unmark)
        try:
            for cloud in driver.clouds() if driver.is_built else []:
                self._inside(partial(preparation.clear, cloud))
        except WeighbridgeError as error:  # the next campaign, or `down`, deletes them too
            driver.progress(f"Its VMs may still exist: {error}", "")

    def _give_back(self, own: str, ending: BaseException | None) -> None:
        from weighbridge.campaign import claim

        try:
            if self._switched:
                self._driver.restore_schedulers(own)
            self._call(lambda connection: claim.end(connection, own))
        except WeighbridgeError as error:
            advice = "The cloud is not yet as the campaign found it. Run `weighbridge policy restore`."
            raise WeighbridgeError(f"{ending or ''}\n{advice} {error}".strip()) from error

    def _call(self, ask: "Callable[[Connection], Answer]") -> Answer:
        def call() -> Answer:
            self._connection = self._connection or logins.connect(self._driver)
            return ask(self._connection)

        return self._inside(call)

    def _inside(self, work: Callable[[], Answer]) -> Answer:
        """In a thread, since the caller may still need this machine's own network."""

        def enter_and_work() -> Answer:
            self._driver.join_network()
            return work()

        with cloud_errors(f"the cloud {self._driver.name}"), ThreadPoolExecutor(1) as thread:
            return thread.submit(enter_and_work).result()


class _Renewal(threading.Thread):
    """Keeps a claim alive. If it is gone, as after this machine slept, the campaign stops as on Ctrl-C."""

    def __init__(self, renew: Callable[[], bool]) -> None:
        super().__init__(daemon=True)
        self._renew, self._ended, self._lost = renew, threading.Event(), False
        self.interrupts = True

    def __enter__(self) -> "_Renewal":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._lost:
            raise WeighbridgeError(
                "the campaign lost its claim on the cloud, which another command took for a killed "
                "campaign's. To carry on, add --resume"
            )

    def run(self) -> None:
        from weighbridge.campaign import claim

        while not self._lost and not self._ended.wait(claim.RENEW_S):
            with suppress(WeighbridgeError):  # an outage, in which nobody can take the claim either
                self._lost = not self._renew() and self.interrupts
        if self._lost:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
