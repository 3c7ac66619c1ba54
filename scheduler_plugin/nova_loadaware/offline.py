"""A policy's filters and weighers in Nova's own handlers, with no cloud, thread or Prometheus."""

import contextlib
import importlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import nova.conf
from nova import objects
from nova.scheduler import filters, weights

from nova_loadaware import packages
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.policies import Policy
from nova_loadaware.scheduling import runtime, scoring
from nova_loadaware.state.reconciler import Allocations

CONF = nova.conf.CONF
_NOBODY = "0" * 32  # as a project and as a user


def compute_node(uuid: str, name: str, **sizes: float) -> Any:
    """A host's record, but for what is in use. `sizes` are its vcpus, memory_mb, local_gb and ratios."""
    return objects.ComputeNode(
        uuid=uuid,
        **{"cpu_allocation_ratio": 4.0, "ram_allocation_ratio": 1.0, "disk_allocation_ratio": 1.0, **sizes},
        hypervisor_hostname=name,
        hypervisor_type="QEMU",
        hypervisor_version=0,
        supported_hv_specs=[],
        **dict.fromkeys(["disk_available_least", "numa_topology", "pci_device_pools", "metrics"]),
        **dict.fromkeys(["host_ip", "cpu_info", "updated_at"]),
    )


def request_spec(uuid: str, flavor: Any, zone: str | None = None, group: Any = None) -> Any:
    """A request for one new VM."""
    return objects.RequestSpec(
        instance_uuid=uuid,
        flavor=flavor,
        image=objects.ImageMeta(properties=objects.ImageMetaProps()),
        availability_zone=zone,
        num_instances=1,
        scheduler_hints={},
        instance_group=group,
        project_id=_NOBODY,
        user_id=_NOBODY,
        is_bfv=False,
        **dict.fromkeys(["numa_topology", "pci_requests", "requested_destination", "retry"]),
        **dict.fromkeys(["force_hosts", "force_nodes", "ignore_hosts"]),
    )


class Scheduler:
    """Loads the configured classes as Nova's HostManager does. Made by scheduler()."""

    def __init__(self, shared: runtime.Runtime) -> None:
        self._shared = shared
        options = CONF.filter_scheduler
        self._filter_handler = filters.HostFilterHandler()
        self._weight_handler = weights.HostWeightHandler()
        available = {
            c.__name__: c for c in self._filter_handler.get_matching_classes(options.available_filters)
        }
        if missing := [name for name in options.enabled_filters if name not in available]:
            raise ValueError(f"enabled but not available: {', '.join(missing)}")
        self.filters = [available[name]() for name in options.enabled_filters]
        self.weighers = [cls() for cls in self._weight_handler.get_matching_classes(options.weight_classes)]

    def reconcile(self, reload: bool = True) -> None:
        """Read the VMs' load and the allocations, as a live scheduler does in the background."""
        if self._shared.reconciler and scoring.HEADROOM in self._shared.weighers:
            self._shared.refresh_guests()
            self._shared.reconciler.refresh(reload)

    def publish(self) -> None:
        """Write the metrics, if there is a `state_dir`, as a live scheduler does in the background."""
        self._shared.publish()

    def filter(
        self, hosts: Iterable[Any], spec: Any, index: int = 0, only: list[Any] | None = None
    ) -> list[Any]:
        """Return the HostStates that pass all filters, or `only` some, for the index-th instance."""
        chosen = self.filters if only is None else only
        return self._filter_handler.get_filtered_objects(chosen, hosts, spec, index) or []

    def weigh(self, hosts: Iterable[Any], spec: Any) -> list[Any]:
        """Return WeighedHosts, best first. Drawing among the first host_subset_size is left to the caller."""
        return self._weight_handler.get_weighed_objects(self.weighers, hosts, spec)


@contextlib.contextmanager
def overridden(sections: Mapping[Any, Mapping[str, Any]]) -> Iterator[None]:
    """Nova's options, by section, have these values inside the block. The section None is [DEFAULT]."""
    with contextlib.ExitStack() as stack:
        for section, options in sections.items():
            for option, value in options.items():
                CONF.set_override(option, value, group=section)
                stack.callback(CONF.clear_override, option, group=section)
        yield


@contextlib.contextmanager
def scheduler(
    policy: Policy,
    monitor: Monitor,
    allocations: Allocations | None = None,
    state_dir: Path | None = None,
    guests: Guests | None = None,
) -> Iterator[Scheduler]:
    """Apply the policy to Nova's configuration, which is global: one policy at a time in a process.

    `allocations` stands for Placement. Schedulers with one `state_dir` share their picks and records.
    With `guests`, headroom learns from VMs' own load. Raises ValueError if the policy cannot be loaded.
    """
    objects.register_all()
    with contextlib.ExitStack() as stack:
        shared = runtime.Runtime(monitor, allocations, state_dir, guests)
        try:
            stack.enter_context(packages.importable(policy.definition.package))
            # First, since they may register options. Nova would also hide the traceback of a failed import.
            for name in policy.definition.classes:
                module, _, attribute = name.rpartition(".")
                getattr(importlib.import_module(module), attribute)
            stack.enter_context(overridden(policy.settings()))
            with runtime.using(shared):
                built = Scheduler(shared)
        except Exception as error:
            raise ValueError(f"Nova cannot load {policy.name}:\n{packages.traceback_of(error)}") from error
        yield built
