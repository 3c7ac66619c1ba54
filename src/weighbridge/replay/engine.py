"""Puts a scenario's requests, one at a time, to a policy's real filters and weighers."""

import contextlib
import itertools
import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from typing import Any

import nova.conf
import numpy as np

from nova_loadaware import offline, policies
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings
from nova_loadaware.samples import Source
from nova_loadaware.scheduling.survey import Survey
from weighbridge.errors import InputError
from weighbridge.replay.cluster import Cluster, identity
from weighbridge.replay.demand import Demand, after
from weighbridge.replay.specs import request_spec
from weighbridge.replay.telemetry import SimulatedHosts, simulated_settings
from weighbridge.scenario import Scenario, filters
from weighbridge.scenario.model import LONGEST_S

CONF = nova.conf.CONF
BUILD_S = 30.0
_MOST_WEIGHTS = 10


@dataclass(frozen=True)
class Decision:
    vm: str
    host: str | None  # replay's own pick; None is a refusal
    best: tuple[str, ...]  # every host that another tie-break, or the draw from the subset, could have given
    weights: dict[str, float]  # of the ten best hosts, best first
    cpu_s: float  # spent inside Nova's two handlers
    warnings: tuple[str, ...]  # the plugin's: it did not see all load


@dataclass(frozen=True)
class Observed:
    """What a live scheduler did with one request, and what it saw. Times are seconds since 1970."""

    host: str | None  # where the VM went, and so where replay puts it; None is a refusal
    snapshot: int | None = None  # as the plugin logged it; by default, the latest that was due
    now: float | None = None  # likewise; by default, the arrival
    build_s: float = BUILD_S
    # {host: {HostState field: value}} for this decision alone, such as a measured free_disk_mb
    host_states: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)


def replay(
    scenario: Scenario,
    policy: str,
    *,
    seed: int = 0,
    hints: bool = True,
    build_s: float = BUILD_S,
    options: Mapping[str, Any] | None = None,
    on_decision: Callable[[], object] = lambda: None,
) -> list[Decision]:
    """Decide every request on simulated telemetry. `options` are [loadaware] options."""
    # Names such as rack:1 and rack:2 would be one host to the plugin, which drops ports and letter case.
    cluster = Cluster(scenario, [identity("host", row) for row in range(len(scenario.hosts))])
    demand = Demand(scenario)
    settings = simulated_settings(scenario, cluster.nodes, options or {})
    source = SimulatedHosts(scenario, demand, cluster)
    decisions = []
    with _session(scenario, policy, cluster, source, settings, seed, hints) as session:
        for vm, arrival in enumerate(demand.arrival.tolist()):
            session.advance(arrival)
            decisions.append(decision := session.decide(vm, arrival))
            if decision.host is not None:
                cluster.place(vm, decision.host, float(after(arrival, build_s)), demand.departure[vm])
            on_decision()
    return decisions


def follow(
    scenario: Scenario,
    policy: str,
    observed: Mapping[str, Observed],
    *,
    source: Source,
    settings: Settings,
    started_at: float,
) -> list[Decision]:
    """Decide every request on a live cloud's telemetry, then place it where that cloud did.

    `observed` has an entry for each VM. `started_at` is the scenario's time 0, in seconds since 1970.
    """
    cluster = Cluster(scenario, scenario.hosts["host"].tolist())
    requests = scenario.requests
    if odd := sorted(observed.keys() ^ set(requests["vm"])):
        raise InputError(f"{scenario.name}: {odd[0]!r} is not both requested and observed")
    for name, seen in observed.items():
        if unknown := sorted({seen.host or "", *seen.host_states} - {"", *cluster.rows}):
            raise InputError(f"{scenario.name}: has no host {unknown[0]!r}, which was observed for {name!r}")
    decisions = []
    with _session(scenario, policy, cluster, source, settings, seed=0, hints=True) as session:
        for vm, (name, arrival, lifetime) in enumerate(requests[["vm", "arrival_s", "lifetime_s"]].values):
            seen = observed[name]
            session.advance(arrival)
            with cluster.showing(seen.host_states):
                decisions.append(session.decide(vm, seen.now or started_at + arrival, seen.snapshot))
            if seen.host is not None:
                built_at, leaves_at = after(arrival, np.array([seen.build_s, lifetime]))
                cluster.place(vm, seen.host, built_at, leaves_at)
    return decisions


@dataclass
class _Clock:
    now: float = 0.0

    def __call__(self) -> float:
        return self.now


@dataclass
class _Session:
    scenario: Scenario
    policy: policies.Policy
    cluster: Cluster
    scheduler: offline.Scheduler
    monitor: Monitor
    clock: _Clock
    warnings: BufferingHandler
    seed: int
    hints: bool

    def __post_init__(self) -> None:
        self._requests = self.scenario.requests.to_dict("records")
        self._needs_cpu_metric = "metrics" in self.policy.settings()
        self._needs_flavor_names = filters.FLAVOR_NAMES in self.policy.own.enabled_filters
        self._reconciled_at: float | None = None

    def advance(self, time: float) -> None:
        """Move the cluster on to a request's arrival."""
        settings = self.monitor.settings
        # A live scheduler reads Placement between requests too. Without that, the pick of a VM that
        # came and went since the last request would never be confirmed, and would count until it lapsed.
        if 2 * settings.refresh_interval <= time - self.cluster.now < settings.pick_timeout:
            self.cluster.advance(self.cluster.now + settings.refresh_interval)
            self.clock.now += settings.refresh_interval
            self.scheduler.reconcile(reload=False)
        self.cluster.advance(time)

    def decide(self, vm: int, now: float, snapshot: int | None = None) -> Decision:
        request = self._requests[vm]
        self.warnings.flush()
        self.clock.now = now
        problems = self._refresh(snapshot)

        # A stream for each request, so that every policy meets the same order whatever happened before.
        random = np.random.default_rng([self.seed, vm])
        order = random.permutation(len(self.cluster.states))
        offered = [self.cluster.states[row] for row in order[self.cluster.offered(vm)[order]].tolist()]
        spec = request_spec(vm, request, self.hints, self._needs_flavor_names)

        started = time.thread_time()
        try:
            passed = self.scheduler.filter(offered, spec) if offered else []
        except ValueError as error:  # such as ">= 4" against a host's capability that is text
            raise InputError(
                f"{self.scenario.name}: Nova's filters fail on the extra specs of {request['vm']!r}, "
                f"{request['extra_specs']}: {error}"
            ) from error
        weighed = self.scheduler.weigh(passed, spec)
        cpu_s = time.thread_time() - started

        subset = weighed[: CONF.filter_scheduler.host_subset_size]
        best = itertools.takewhile(lambda host: host.weight >= subset[-1].weight, weighed)
        return Decision(
            vm=request["vm"],
            host=subset[random.integers(len(subset))].obj.host if subset else None,
            best=tuple(host.obj.host for host in best),
            weights={host.obj.host: host.weight for host in weighed[:_MOST_WEIGHTS]},
            cpu_s=cpu_s,
            warnings=(*problems, *(record.getMessage() for record in self.warnings.buffer)),
        )

    def _refresh(self, snapshot: int | None) -> list[str]:
        """Returns the source's problem, if it has one."""
        if not (self.policy.needs_telemetry or self._needs_cpu_metric):
            return []
        previous = self.monitor.snapshot
        self.monitor.refresh(snapshot)
        if self._reconciled_at != self.clock.now:  # once for a burst
            self._reconciled_at = self.clock.now
            self.scheduler.reconcile()
        if self._needs_cpu_metric and self.monitor.snapshot is not previous:
            survey = Survey(self.monitor, self.cluster.states)
            self.cluster.report_cpu([cpu for cpu, *_ in survey.loads], self.clock.now)
        problem = self.monitor.snapshot.problem
        return [f"{self.monitor.source.name} {problem}"] if problem else []


@contextlib.contextmanager
def _session(
    scenario: Scenario,
    name: str,
    cluster: Cluster,
    source: Source,
    settings: Settings,
    seed: int,
    hints: bool,
) -> Iterator[_Session]:
    try:
        policy = policies.parse(name, policies.Own(filters.runnable(scenario.about.filters)))
    except ValueError as error:
        raise InputError(str(error)) from error
    clock, plugin_log = _Clock(), logging.getLogger("nova_loadaware")
    # The plugin turns any fault into a warning and carries on; a replay must not hide that.
    warnings = BufferingHandler(sys.maxsize)
    warnings.setLevel(logging.WARNING)
    monitor = Monitor(source, settings, clock)
    overrides = {
        # ComputeFilter reads the real clock, by which no host may die however long the replay takes.
        None: {"service_down_time": LONGEST_S},
        # Replay's Placement offers every host that fits.
        "scheduler": {"max_placement_results": len(cluster.states) + 1},
    }
    with offline.overridden(overrides), contextlib.ExitStack() as stack:
        plugin_log.addHandler(warnings)
        stack.callback(plugin_log.removeHandler, warnings)
        scheduler = stack.enter_context(offline.scheduler(policy, monitor, cluster.allocations))
        yield _Session(scenario, policy, cluster, scheduler, monitor, clock, warnings, seed, hints)
