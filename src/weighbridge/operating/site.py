"""A cloud as the plugin would meet it: Nova's hosts, Prometheus, and the scheduler's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from openstack.connection import Connection

from nova_loadaware.monitor import Monitor
from nova_loadaware.options import GROUP, Settings, typed
from nova_loadaware.prometheus import PrometheusSource
from nova_loadaware.telemetry.clock import PrometheusClock
from nova_loadaware.telemetry.prometheus_client import Client
from weighbridge.errors import InputError, cloud_errors
from weighbridge.importers.prometheus import Prometheus


class Host(NamedTuple):
    host: str
    nodename: str
    host_ip: object
    id: str = ""


@dataclass(frozen=True)
class Site:
    connection: Connection
    prometheus: Prometheus
    stated: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by section, as in nova.conf

    @cached_property
    def settings(self) -> Settings:
        """The plugin's, with this machine's way to Prometheus."""
        own = self.stated.get(GROUP, {}).items()
        try:
            stated = typed({name: text for name, text in own if not name.startswith("prometheus_")})
            return replace(self.prometheus.settings, **stated)
        except ValueError as error:
            raise InputError(f"[{GROUP}] {error}") from error

    def hosts(self, every: bool = False) -> list[Host]:
        """Those that are enabled and up, or `every` one. Bare metal is placed by allocation alone."""
        with cloud_errors("cannot list Nova's hosts"):
            hypervisors = list(self.connection.compute.hypervisors(details=True))
        return sorted(
            Host(each.service_details["host"], each.name, each.host_ip, each.id)
            for each in hypervisors
            if each.hypervisor_type != "ironic" and (every or (each.status, each.state) == ("enabled", "up"))
        )

    def monitor(self) -> Monitor:
        """Refreshed once, by Prometheus's clock."""
        clock = PrometheusClock(Client(self.settings))
        monitor = Monitor(PrometheusSource(self.settings), self.settings, clock)
        clock.set(monitor.doubts)
        monitor.refresh()
        return monitor
