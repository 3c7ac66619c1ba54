"""Reads a cloud's telemetry as the plugin would, and names what is missing or implausible."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from nova_loadaware.arithmetic.loads import RESOURCES, Capacity
from nova_loadaware.arithmetic.roster import key
from nova_loadaware.arithmetic.tables import take
from nova_loadaware.guest_source import PrometheusGuests
from nova_loadaware.hints import HINTS
from nova_loadaware.monitor import Monitor
from nova_loadaware.options import EVERY_HOST, GROUP, Settings
from nova_loadaware.samples import TelemetryError
from nova_loadaware.scheduling.survey import Survey, listing
from weighbridge.errors import WeighbridgeError, cloud_errors
from weighbridge.operating import store_checks, weighing_checks
from weighbridge.operating.findings import EXIT_CODES, Diagnosis, Finding, Level, Reading, warning
from weighbridge.operating.site import Host, Site

_FAR_OVER = 1.25
_REMEDIES = {
    "cpu": "Enable node-exporter's cpu collector, and see that rate_window spans several scrapes.",
    "ram": "Enable node-exporter's meminfo collector.",
    "disk": "Enable node-exporter's diskstats collector, or give the disk queries for this hardware.",
    "net": "Enable the netdev and netclass collectors. If links report no speed, set net_mbit_s.",
}


def diagnose(site: Site) -> Diagnosis:
    """Raises WeighbridgeError if Nova cannot be asked."""
    if not (hosts := site.hosts()):
        raise WeighbridgeError("Nova has no compute host that is enabled and up")
    with cloud_errors("cannot read Nova's aggregates and Placement's inventories"):
        aggregates = {each.name: each.metadata or {} for each in site.connection.compute.aggregates()}
        sizes = np.array([_size(site, each) for each in hosts])
    began, monitor = time.monotonic(), site.monitor()
    took_s = time.monotonic() - began
    survey, snapshot = Survey(monitor, hosts), monitor.snapshot
    targets = [[*snapshot.hosts, None][row] for row in survey.rows.tolist()]
    found, vms = list(_of_series(monitor, survey, hosts, targets)), dict[str | None, int]()
    if survey.any_measured:
        limit_s = float(site.stated.get(GROUP, {}).get("prometheus_timeout") or Settings().prometheus_timeout)
        if took_s > limit_s:
            text = f"Reading the hosts' load took {took_s:.0f} s, and the plugin waits {limit_s:g} s."
            found.append(
                warning("slow store", text, "Raise prometheus_timeout, or give Prometheus more CPU.")
            )
        found += _of_loads(monitor, survey, hosts, targets, sizes)
        found += _of_capacities(monitor, site.hosts(every=True))
        names = {target: host.host for host, target in zip(hosts, targets, strict=True) if target}
        found += store_checks.findings(site.prometheus, monitor, names)
        found += _of_guests(monitor, names, vms) if monitor.settings.guest_interval else ()
    found += weighing_checks.findings(site.stated, aggregates, len(hosts), monitor.settings)

    capacity = take(snapshot.made_of, survey.rows)
    capacity[:, 0], capacity[:, 1] = (
        np.where(np.isnan(capacity[:, 0]), sizes[:, 0], capacity[:, 0]),
        sizes[:, 1],
    )
    readings = [
        Reading(
            host=host.host,
            series=target,
            age_s=_known(age),
            load=dict(zip(RESOURCES, loads, strict=True)),
            capacity=dict(zip(HINTS, map(_known, own), strict=True)),
            vms_measured=vms.get(target),
        )
        for host, target, age, loads, own in zip(
            hosts, targets, survey.ages, survey.loads, capacity, strict=True
        )
    ]
    found.sort(key=lambda each: -EXIT_CODES[each.level])
    return Diagnosis(status=found[0].level if found else "ok", findings=found, hosts=readings)


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _size(site: Site, host: Host) -> list[float]:
    """The CPUs and the MB of RAM that Nova gives out, before any overcommit."""
    stock: dict[str, float] = defaultdict(float)
    for each in site.connection.placement.resource_provider_inventories(host.id):
        stock[each.resource_class] = each.total - each.reserved
    return [stock["VCPU"] + stock["PCPU"], stock["MEMORY_MB"]]


def _of_series(
    monitor: Monitor, survey: Survey, hosts: Sequence[Host], targets: Sequence[str | None]
) -> Iterator[Finding]:
    snapshot, name, label = monitor.snapshot, monitor.source.name, monitor.settings.host_label
    level: Level = "warning" if survey.any_measured else "critical"
    if snapshot.problem:
        remedy = "Mend what it names. Until then the plugin places VMs without that load."
        yield Finding(check="prometheus", text=f"{name} {snapshot.problem}.", remedy=remedy, level=level)
        if not snapshot.hosts:
            return
    lacking = [host for host, target in zip(hosts, targets, strict=True) if not target]
    fits = {host.host: snapshot.directory.find(*host[:3]).targets for host in lacking}
    if unmatched := [host for host, own in fits.items() if not own]:
        spare = [each for each in snapshot.hosts if each not in targets]
        text = f"No fresh series has a label {label!r} that names {listing(unmatched)}."
        text += f" These name no host: {listing(spare)}." * bool(spare)
        remedy = (
            "Scrape node-exporter there, or set host_label to a label that holds the host's name or address."
        )
        yield Finding(check="unmatched host", text=text, remedy=remedy, level=level)
    if ambiguous := [f"{host} ({' or '.join(own)})" for host, own in fits.items() if own]:
        text = f"These hosts match several series, or share one with another host: {listing(ambiguous)}."
        remedy = f"Scrape each host once, and give it a value of {label!r} that is its own."
        yield Finding(check="ambiguous host", text=text, remedy=remedy, level=level)
    for resource, is_unknown in zip(RESOURCES, np.isnan(survey.shares).T, strict=True):
        if blind := [hosts[row].host for row in np.flatnonzero(is_unknown).tolist() if targets[row]]:
            text = f"The {resource} load of {listing(blind)} is not known."
            yield Finding(check=f"no {resource} load", text=text, remedy=_REMEDIES[resource], level=level)


def _of_loads(
    monitor: Monitor, survey: Survey, hosts: Sequence[Host], targets: Sequence[str | None], sizes: np.ndarray
) -> Iterator[Finding]:
    if doubts := monitor.doubts.on(targets):
        text = f"{monitor.source.name} {listing(doubts, '; ')}."
        yield warning(
            "impossible value", text, "Check that exporter, and the unit of any capacity that you declared."
        )
    for resource, is_over in zip(RESOURCES, (survey.shares > _FAR_OVER).T, strict=True):
        if over := [hosts[row].host for row in np.flatnonzero(is_over).tolist()]:
            text = f"The {resource} load of {listing(over)} is far over the declared capacity."
            yield warning(
                "capacity too low", text, "Declare what the hardware can do, in the option's own unit."
            )
    measured_mb = take(monitor.snapshot.made_of, survey.rows)[:, 1]
    if smaller := [hosts[row].host for row in np.flatnonzero(measured_mb * _FAR_OVER < sizes[:, 1]).tolist()]:
        text = f"The series of {listing(smaller)} show far less RAM than Nova gives out there."
        yield warning(
            "another machine",
            text,
            "Check that the label is of the compute itself, and not of a VM or a proxy.",
        )


def _of_capacities(monitor: Monitor, hosts: Sequence[Host]) -> Iterator[Finding]:
    known = {name for each in hosts for name in (each.host, each.nodename)} | {EVERY_HOST}
    for option in Capacity._fields:
        stated = getattr(monitor.settings, option)
        if odd := [
            name for name in stated if name not in known and not monitor.snapshot.directory.find(name).targets
        ]:
            text = f"{option} names {listing(odd)}, which is no host."
            yield warning("capacity of no host", text, "Correct the name, or take it out.")


def _of_guests(monitor: Monitor, names: dict[str, str], vms: dict[str | None, int]) -> Iterator[Finding]:
    """Fills in how many VMs each watched host has."""
    remedy = "Scrape one on every compute. To do without learned hints and moves, set guest_interval = 0."
    try:
        reading = PrometheusGuests(monitor).read(monitor.snapshot.time or 0)
    except TelemetryError as error:
        yield warning("libvirt exporter", f"{monitor.source.name} {error}.", remedy)
        return
    hosts_of_vms = reading.host[reading.key != reading.host]
    vms |= {
        target: int((hosts_of_vms == key(target)).sum()) for target in names if key(target) in reading.watched
    }
    if unwatched := [host for target, host in names.items() if target not in vms]:
        yield warning("libvirt exporter", f"No libvirt exporter answers for {listing(unwatched)}.", remedy)
