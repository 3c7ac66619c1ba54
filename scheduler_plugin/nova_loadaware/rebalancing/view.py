"""What the rebalancer needs of Nova, as plain values."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol


class CloudError(Exception):
    """Nova or Placement cannot be used. The message names the cause."""


class RefusedError(CloudError):
    """Nova answered, and began no migration."""


class TakenError(CloudError):
    """Another rebalancer holds the lease."""


class Host(NamedTuple):
    host: str
    nodename: str
    host_ip: object = None
    uuid: str = ""
    vcpus: float = math.nan
    ram_mb: float = math.nan
    realm: tuple[str, ...] = ()  # its cell, zone and kind of hypervisor
    version: int = 0  # of its hypervisor
    excused: str = ""  # why it takes no part, if it does not


class Vm(NamedTuple):
    uuid: str
    name: str
    host: str
    vcpus: float
    ram_mb: float
    is_free: bool = True  # active, unlocked, and with no task under way
    is_marked_broken: bool = False  # its status is ERROR


class Migration(NamedTuple):
    """Times are seconds since 1970."""

    instance: str
    source: str | None
    target: str | None
    began: float
    ended: float = math.inf
    failure: str = ""
    is_live: bool = True


class View(NamedTuple):
    hosts: Sequence[Host]
    vms: Sequence[Vm]  # those that are running
    migrations: Sequence[Migration]


class Lease(Protocol):
    def renew(self) -> None:
        """Raises TakenError if it has been lost."""


class Cloud(Protocol):
    def view(self, since: float) -> View:
        """With the migrations since then."""

    def migrations(self, since: float) -> Sequence[Migration]: ...

    def first_allowed(self, vm: Vm, source: Host, targets: Sequence[Host]) -> Host | None:
        """Changes nothing."""

    def migrate(self, instance: str, target: str) -> None:
        """Returns once Nova has taken the request."""

    def mark_active(self, instance: str) -> None:
        """Changes only Nova's record of the VM."""

    def lease(self) -> AbstractContextManager[Lease]:
        """Raises TakenError."""
