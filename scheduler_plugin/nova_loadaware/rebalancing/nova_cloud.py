"""The cloud that a scheduler's nova.conf leads to. It changes VMs through Nova's API alone."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from http import HTTPStatus
from typing import Any

import nova.conf
import nova.context
import nova.utils
from keystoneauth1 import adapter, exceptions
from nova import objects
from nova.scheduler.host_manager import HostManager

from nova_loadaware import offline
from nova_loadaware.monitor import Monitor
from nova_loadaware.rebalancing import eligibility, nova_records
from nova_loadaware.rebalancing.lease import Lease
from nova_loadaware.rebalancing.view import CloudError, Host, Migration, RefusedError, View, Vm
from nova_loadaware.scheduling import runtime

CONF = nova.conf.CONF
_TIMEOUT_S = 30
# From this version on, a request has no way to force a host.
_HEADERS = {"OpenStack-API-Version": "compute 2.68"}


class NovaCloud:
    def __init__(self, monitor: Monitor) -> None:
        """`monitor` is for the load filter, where the scheduler has that."""
        objects.register_all()
        self._monitor, self._context = monitor, nova.context.get_admin_context()
        self._placement = nova.utils.get_ksa_adapter("placement")
        session = self._placement.session
        session.timeout = session.timeout or _TIMEOUT_S
        where = {"interface": self._placement.interface, "region_name": self._placement.region_name}
        self._compute = adapter.Adapter(session, service_type="compute", auth=self._placement.auth, **where)
        self._cells: dict[str, Any] = {}

    def view(self, since: float) -> View:
        vars(self).pop("_manager", None)  # it would keep the aggregates and the cells as they were
        with _reading():
            self._cells = dict(self._enabled_cells())
            aggregates, cells = objects.AggregateList.get_all(self._context), self._cells.values()
            hosts = [host for cell in cells for host in nova_records.hosts(cell, aggregates)]
            return View(
                hosts, [vm for cell in cells for vm in nova_records.vms(cell)], self.migrations(since)
            )

    def migrations(self, since: float) -> list[Migration]:
        with _reading():
            return [each for cell in self._cells.values() for each in nova_records.migrations(cell, since)]

    def _enabled_cells(self) -> Iterator[tuple[str, Any]]:
        for mapping in objects.CellMappingList.get_all(self._context):
            if not mapping.is_cell0() and not mapping.disabled:
                with nova.context.target_cell(self._context, mapping) as cell:
                    yield mapping.uuid, cell

    @functools.cached_property
    def _manager(self) -> HostManager:
        """With the scheduler's filters, which here record nothing."""
        only_filters = {"filter_scheduler": {"weight_classes": [], "track_instance_changes": False}}
        with offline.overridden(only_filters), runtime.using(runtime.Runtime(self._monitor, None, None)):
            return HostManager()

    def first_allowed(self, vm: Vm, source: Host, targets: Sequence[Host]) -> Host | None:
        with _reading():
            new_enough = [each for each in targets if each.version >= source.version]
            return eligibility.first_allowed(self._manager, self._cells[source.realm[0]], vm.uuid, new_enough)

    def migrate(self, instance: str, target: str) -> None:
        self._act(instance, {"os-migrateLive": {"host": target, "block_migration": "auto"}})

    def mark_active(self, instance: str) -> None:
        self._act(instance, {"os-resetState": {"state": "active"}})

    def _act(self, instance: str, body: object) -> None:
        try:
            self._compute.post(f"/servers/{instance}/action", json=body, headers=dict(_HEADERS), log=False)
        except (exceptions.HTTPClientError, exceptions.CatalogException) as error:
            is_login = getattr(error, "http_status", 0) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
            advice = ". The account in nova.conf's [placement] must be allowed to migrate VMs" * is_login
            answer = getattr(error, "response", None)
            raise RefusedError(
                f"Nova refused: {_brief(error if answer is None else answer.text)}{advice}"
            ) from error
        except exceptions.ClientException as error:
            raise CloudError(f"Nova's API did not answer: {_brief(error)}") from error

    def lease(self) -> contextlib.AbstractContextManager[Lease]:
        return Lease(self._placement).held()


def _brief(error: object) -> str:
    return " ".join(str(error).split())[:300]


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except CloudError:
        raise
    except Exception as error:
        raise CloudError(f"Nova's records cannot be read: {type(error).__name__}: {_brief(error)}") from error
