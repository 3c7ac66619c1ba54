"""A policy's filters and weighers in Nova's own handlers, with no cloud, thread or Prometheus."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import nova.conf
from nova import objects
from nova.scheduler import filters, weights

from nova_loadaware.monitor import Monitor
from nova_loadaware.policies import Policy
from nova_loadaware.scheduling import runtime, scoring
from nova_loadaware.state.reconciler import Allocations

CONF = nova.conf.CONF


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
        """Read the allocations, as a live scheduler does in the background."""
        if self._shared.reconciler and scoring.HEADROOM in self._shared.weighers:
            self._shared.reconciler.refresh(reload)

    def filter(self, hosts: Iterable[Any], spec: Any, index: int = 0) -> list[Any]:
        """Return the HostStates that pass, for the index-th instance of the request."""
        return self._filter_handler.get_filtered_objects(self.filters, hosts, spec, index) or []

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
    policy: Policy, monitor: Monitor, allocations: Allocations | None = None, state_dir: Path | None = None
) -> Iterator[Scheduler]:
    """Apply the policy to Nova's configuration, which is global: one policy at a time in a process.

    `allocations` stands for Placement. Schedulers with one `state_dir` share their picks and records.
    """
    objects.register_all()
    with overridden(policy.settings()):
        with runtime.using(shared := runtime.Runtime(monitor, allocations, state_dir)):
            built = Scheduler(shared)
        yield built
