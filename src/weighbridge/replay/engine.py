"""Puts a scenario's requests, one at a time, to a policy's real filters and weighers."""

import contextlib
import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from logging.handlers import BufferingHandler
from typing import Any

import nova.conf
import numpy as np

from nova_loadaware import offline, policies
from nova_loadaware.guests import Guests
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import Settings, typed
from nova_loadaware.packages import traceback_of
from nova_loadaware.samples import Source
from nova_loadaware.scheduling.survey import Survey
from weighbridge.errors import InputError
from weighbridge.policy_files import AS_RUN
from weighbridge.replay.arms import Arm
from weighbridge.replay.cluster import Cluster, identity
from weighbridge.replay.demand import Demand, Move, after
from weighbridge.replay.guests import SimulatedGuests
from weighbridge.replay.ranking import Ranking
from weighbridge.replay.rebalancing import Mover, Rebalancer
from weighbridge.replay.specs import Specs
from weighbridge.replay.telemetry import SimulatedHosts, simulated_settings
from weighbridge.scenario import Scenario, filters
from weighbridge.scenario.model import LONGEST_S

CONF = nova.conf.CONF
BUILD_S = 30.0
_MOST_WEIGHTS = 10
_NO_REAL_HOST = "its real host is not known, so nova-default placed it"


@dataclass(frozen=True)
class Decision:
    vm: str
    host: str | None  # replay's own pick; None is a refusal
    best: tuple[str, ...]  # every host that another tie-break, or the draw from the subset, could have given
    weights: dict[str, float]  # of the ten best hosts, best first
    cpu_s: float  # spent on filtering and weighing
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


def replay(scenario: Scenario, policy: Arm, **how: Any) -> list[Decision]:
    return list(decisions_of(scenario, policy, Demand(scenario), **how))


def decisions_of(
    scenario: Scenario,
    policy: Arm,
    demand: Demand,
    *,
    seed: int = 0,
    hints: bool = True,
    build_s: float = BUILD_S,
    options: Mapping[str, Any] | None = None,
    second_choices: float = 0,
    on_move: Callable[[Move], object] = lambda move: None,
    mover: Callable[[Scenario, Demand, Cluster, SimulatedHosts], Mover] | None = None,
) -> Iterator[Decision]:
    """Decide every request on simulated telemetry. `options` are [loadaware] options.

    `second_choices` is the share of VMs that get the next host, as when two workers race for the best.
    `mover` takes the place of the plugin's rebalancer, in a policy that has one.
    """
    names, real = scenario.requests["vm"].tolist(), scenario.requests["host"].tolist()
    if (as_run := policy == AS_RUN) and not any(real):
        raise InputError(f"{scenario.name}: {AS_RUN} needs the column host in requests.csv")
    chosen = _policy("nova-default" if as_run else policy, scenario)
    # Names such as rack:1 and rack:2 would be one host to the plugin, which drops ports and letter case.
    cluster = Cluster(scenario, [identity("host", row) for row in range(len(scenario.hosts))])
    stated = {**typed(chosen.definition.options), **(options or {})}
    settings = simulated_settings(scenario, cluster.nodes, stated)
    for vm in np.flatnonzero(demand.is_standing).tolist():
        cluster.place(vm, real[vm], 0, demand.departure[vm])
    source = SimulatedHosts(scenario, demand, cluster)
    specs, step_s = _specs(scenario, chosen, cluster, hints), scenario.about.sampling_interval_s
    measured = SimulatedGuests(scenario, cluster, source, specs, settings.guest_interval)
    guests = Guests(measured, settings)
    rebalancer = (
        mover(scenario, demand, cluster, source)
        if mover
        else Rebalancer(scenario, demand, cluster, measured, guests, settings)
    )
    turns = deque(np.arange(step_s, scenario.duration_s, step_s).tolist() if chosen.rebalances else ())

    def rebalance_until(time: float) -> None:
        while turns and turns[0] <= time:
            session.advance(now := turns.popleft())
            session.clock.now = now
            for move in rebalancer.act(now, session.eligible):
                on_move(move)

    with _session(scenario, chosen, cluster, source, settings, seed, specs, guests) as session:
        for vm, arrival in enumerate(demand.arrival.tolist()):
            rebalance_until(arrival)
            session.advance(arrival)
            if real[vm] and (as_run or demand.is_standing[vm]):
                decision = Decision(names[vm], real[vm], (real[vm],), {}, 0, ())
            else:
                decision = session.decide(vm, arrival, second_choices=second_choices)
                decision = replace(decision, warnings=(_NO_REAL_HOST,)) if as_run else decision
            if decision.host is not None and not demand.is_standing[vm]:
                cluster.place(vm, decision.host, float(after(arrival, build_s)), demand.departure[vm])
            yield decision
        rebalance_until(scenario.duration_s)


def _policy(stated: Arm, scenario: Scenario) -> policies.Policy:
    own = policies.Own(filters.runnable(scenario.about.filters))
    try:
        return policies.parse(stated if isinstance(stated, str) else filters.within_reach(stated), own)
    except ValueError as error:
        raise InputError(str(error)) from error


def _specs(scenario: Scenario, policy: policies.Policy, cluster: Cluster, hints: bool) -> Specs:
    enabled = (*policy.own.enabled_filters, *policy.definition.filter_names)
    return Specs(scenario, cluster, hints, filters.FLAVOR_NAMES in enabled)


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
    decisions, chosen = [], _policy(policy, scenario)
    specs = _specs(scenario, chosen, cluster, hints=True)
    with _session(scenario, chosen, cluster, source, settings, 0, specs, None) as session:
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
    specs: Specs

    def __post_init__(self) -> None:
        options = CONF.filter_scheduler
        self._ranking, self._subset_size = Ranking(self.scheduler, self.cluster), options.host_subset_size
        self._names = np.array(list(self.cluster.rows), object)
        self._needs_cpu_metric = self.policy.needs_cpu_metric
        self._needs_load = self._needs_cpu_metric or self.policy.needs_telemetry
        self._reconciled_at = -np.inf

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

    def eligible(self, vm: int) -> np.ndarray:
        """The rows of the hosts that Placement and the filters would let a running VM move to."""
        if self.policy.load_filter:
            self._refresh(None)
        return self._ranking.filter(np.flatnonzero(self.cluster.offered(vm)), self.specs.of(vm))

    def decide(self, vm: int, now: float, snapshot: int | None = None, second_choices: float = 0) -> Decision:
        request = self.specs.requests[vm]
        self.warnings.flush()
        self.clock.now = now
        problems = self._refresh(snapshot)

        # A stream for each request, so that every policy meets the same order whatever happened before.
        random = np.random.default_rng([self.seed, vm])
        order = random.permutation(len(self.cluster.states))
        offered, spec = order[self.cluster.offered(vm)[order]], self.specs.of(vm)

        started = time.thread_time()
        try:
            rows = self._ranking.filter(offered, spec)
            totals = self._ranking.weigh(rows, spec)
        except Exception as error:  # such as ">= 4" against a host's capability that is text
            raise InputError(
                f"{self.scenario.name}: {self.policy.name} fails on {request['vm']!r}, whose extra specs are "
                f"{request['extra_specs']}:\n{traceback_of(error)}"
            ) from error
        if not np.isfinite(totals).all():
            raise InputError(
                f"{self.scenario.name}: {self.policy.name} gives {request['vm']!r} an infinite or NaN weight"
            )
        cpu_s = time.thread_time() - started

        ranks = np.argsort(-totals, kind="stable")
        hosts, totals = self._names[rows[ranks]], totals[ranks]
        subset = min(self._subset_size, len(hosts))
        pick = int(random.integers(subset)) if subset else 0
        pick += pick + 1 < len(hosts) and random.random() < second_choices
        return Decision(
            vm=request["vm"],
            host=hosts[pick] if subset else None,
            best=tuple(hosts[totals >= totals[subset - 1]]) if subset else (),
            weights=dict(zip(hosts[:_MOST_WEIGHTS], totals[:_MOST_WEIGHTS].tolist(), strict=True)),
            cpu_s=cpu_s,
            warnings=(*problems, *(record.getMessage() for record in self.warnings.buffer)),
        )

    def _refresh(self, snapshot: int | None) -> list[str]:
        """Returns the source's problem, if it has one."""
        if not self._needs_load:
            return []
        previous = self.monitor.snapshot
        self.monitor.refresh(snapshot)
        if self.clock.now - self._reconciled_at >= self.monitor.settings.refresh_interval:  # as when live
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
    policy: policies.Policy,
    cluster: Cluster,
    source: Source,
    settings: Settings,
    seed: int,
    specs: Specs,
    guests: Guests | None,
) -> Iterator[_Session]:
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
        try:
            scheduler = stack.enter_context(
                offline.scheduler(policy, monitor, cluster.allocations, guests=guests)
            )
        except ValueError as error:
            raise InputError(str(error)) from error
        yield _Session(scenario, policy, cluster, scheduler, monitor, clock, warnings, seed, specs)
