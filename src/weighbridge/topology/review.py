"""All that can be said against an inventory with no cloud at hand."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from weighbridge.campaign.definition import Campaign
from weighbridge.model.findings import Finding
from weighbridge.model.names import CAMPAIGN_FLAVORS, FIRST_REGION, SCOPE
from weighbridge.model.testbed import Testbed

with warnings.catch_warnings(record=True):  # the deprecations in Nova's libraries are not the user's
    from weighbridge.nova_rules import Flavor
    from weighbridge.topology import credentials, keys, needs, plugin_options, units
    from weighbridge.topology.eligibility import Eligibility, Fit, Requirement, metadata_key

_MOST_NAMED = 5


def some(names: Iterable[str]) -> str:
    listed = sorted(names)
    more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
    return ", ".join(listed[:_MOST_NAMED]) + more


def flavors_of(testbed: Testbed) -> dict[str, Flavor]:
    return {name: Flavor(**each) for name, each in testbed.topology.flavors.items()}


def fits(testbed: Testbed) -> dict[str, Fit]:
    """An existing cloud's hosts are not in its inventory, so nothing is said of them."""
    if testbed.kind == "existing" or not testbed.is_sound:
        return {}
    eligibility = Eligibility(testbed)
    return {name: eligibility.fit(flavor) for name, flavor in flavors_of(testbed).items()}


def review(testbed: Testbed, fitted: Mapping[str, Fit]) -> Iterator[Finding]:
    yield from testbed.findings
    if not testbed.is_sound:
        return
    if testbed.kind == "existing":
        yield from credentials.of_existing_cloud(testbed.declared)
    yield from plugin_options.of_inventory(testbed)
    yield from units.of_hosts(testbed)
    yield from _divisions(testbed)
    for name, image in testbed.declared.topology_images.items():
        if not Path(image["file"]).expanduser().is_file():
            yield Finding("error", f"{image['file']} is not a file", ("topology_images", name, "file"))
    for name, flavor in flavors_of(testbed).items():
        yield from _flavor(("topology_flavors", name), name, flavor, testbed)
    for name, fit in fitted.items():
        yield from _room(("topology_flavors", name), fit, testbed)
    if unknown := [host for host, facts in testbed.facts.items() if "ram_mb" not in facts]:
        yield Finding("warning", f"the facts of {some(unknown)} are not gathered yet; `up` does that")


def _flavor(where: tuple[str, str], name: str, flavor: Flavor, testbed: Testbed) -> Iterator[Finding]:
    yield from keys.of_flavor(where, name, flavor)
    yield from units.of_flavor(where, flavor, testbed)


def _keys_of(aggregate: str, testbed: Testbed) -> tuple[str, str]:
    return "topology_zones" if testbed.topology.is_zone(aggregate) else "topology_aggregates", aggregate


def _divisions(testbed: Testbed) -> Iterator[Finding]:
    for name, aggregate in testbed.topology.aggregates.items():
        where = _keys_of(name, testbed)
        yield from keys.of_aggregate(where, aggregate.metadata or {})
        if aggregate.undecided:
            cause = f"a fact that it selects by is not known for {some(aggregate.undecided)}"
            yield Finding("warning", cause, where)
        elif not aggregate.hosts:
            yield Finding("warning", "holds no host", where)
    for host, names in testbed.topology.memberships.items():
        if len(zones := testbed.topology.zones_of(host)) > 1:
            last = next(name for name in reversed(names) if testbed.topology.aggregates[name].zone)
            cause = f"{host} is in the zones {' and '.join(zones)}, and Nova allows one"
            yield Finding("error", cause, _keys_of(last, testbed))


def _room(where: tuple[str, ...], fit: Fit, testbed: Testbed) -> Iterator[Finding]:
    if not fit.boots:
        return
    unmet = [each for each in fit.requirements if not each.met_by | each.open_for]
    for each in unmet:
        cause = f"no host can take the flavor: {_why(each, testbed)}"
        yield Finding("error", cause, (*where, *each.keys), is_misfit=True)
    if not unmet and not fit.possible_hosts:
        narrow = [each for each in fit.requirements if len(each.met_by | each.open_for) < len(testbed.facts)]
        parts = "; ".join(f"{each.text} leaves {some(each.met_by | each.open_for)}" for each in narrow)
        yield Finding("error", f"no host meets all its requirements: {parts}", where, is_misfit=True)


def _why(requirement: Requirement, testbed: Testbed) -> str:
    if not requirement.keys:
        return f"it is kept out by {requirement.text}"
    if len(requirement.keys) == 1:
        size = requirement.keys[0]
        most = max(facts[size] for facts in testbed.facts.values())
        return f"it needs {requirement.text}, and the largest host has {most:.0f}"
    spec = requirement.keys[1]
    key, wanted = metadata_key(spec), requirement.text.removeprefix(f"{spec}=")
    held = {
        each.metadata[key]
        for each in testbed.topology.aggregates.values()
        if each.metadata and key in each.metadata and (each.hosts or each.undecided)
    }
    if not held and not spec.startswith(SCOPE):
        return f"a key with no scope must match an aggregate, so {spec} excludes every host; give it a scope"
    if not held:
        return f"no aggregate that holds a host has the key {key}"
    values = some(map(repr, held))
    if requirement.breaks_filter:
        return f"Nova's filter fails on comparing {wanted!r} with {values}, and every request with it"
    if re.match(r"(s?[<>=!]=|s?[<>]|=)[^\s=]", wanted) and not re.match(r"<(in|or|all-in)> ", wanted):
        return f"{wanted!r} is compared as text; put a space after the operator"
    case = "; letter case counts" if wanted.casefold() in map(str.casefold, held) else ""
    return f"it asks for {key}={wanted!r}, and aggregates have {values}{case}"


def review_campaign(campaign: Campaign, testbed: Testbed | None = None) -> Iterator[Finding]:
    """Keys are the campaign's."""
    if testbed and not testbed.is_sound:
        testbed = None
    own = {name: Flavor(**dict(each)) for name, each in campaign.vm_types.items()}
    for name, flavor in own.items():
        yield from _flavor(("vm_types", name), CAMPAIGN_FLAVORS + name, flavor, testbed or Testbed())
    yield from units.of_campaign(campaign)
    yield from needs.programs(campaign, testbed)
    if not testbed:
        return
    yield from plugin_options.of_campaign(campaign, testbed)
    yield from needs.of_cloud(campaign, flavors_of(testbed) | own, testbed)
    if testbed.kind != "existing":
        yield from _hosts_for(campaign, own, testbed)


def _hosts_for(campaign: Campaign, own: dict[str, Flavor], testbed: Testbed) -> Iterator[Finding]:
    """A flavor that is not declared may still be one of the cloud's."""
    region = campaign.region or FIRST_REGION
    if region not in testbed.regions:
        yield Finding("error", f"the inventory has no region {region}", ("region",))
        return
    within = frozenset(testbed.regions[region].computes)
    if campaign.aggregate in testbed.topology.aggregates:
        aggregate = testbed.topology.aggregates[campaign.aggregate]
        within &= {*aggregate.hosts, *aggregate.undecided}
    elif campaign.aggregate:
        yield Finding("warning", f"the inventory does not declare {campaign.aggregate}", ("aggregate",))
    eligibility = Eligibility(testbed)
    for name, zone in dict.fromkeys((request.flavor, request.zone) for request in campaign.requests):
        if not (flavor := (flavors_of(testbed) | own).get(name)):
            yield Finding("warning", f"neither it nor the inventory declares the flavor {name}")
            continue
        fit = eligibility.fit(flavor)
        if name in own:
            yield from _room(("vm_types", name), fit, testbed)
        hosts = {host for host in fit.possible_hosts & within if not zone or _may_be_in(zone, host, testbed)}
        if fit.possible_hosts and not hosts:
            limits = {"aggregate": campaign.aggregate, "region": campaign.region}
            where = " in ".join(filter(None, (zone and f"the zone {zone}", *limits.values()))) or region
            key = tuple(filter(limits.get, limits))[:1]
            yield Finding("error", f"no host of {where} can take {name}", key, is_misfit=True)
        elif fit.possible_hosts:
            yield from _random_arms(campaign, name, len(hosts))


def _may_be_in(zone: str, host: str, testbed: Testbed) -> bool:
    undecided = (each.undecided for each in testbed.topology.aggregates.values() if each.zone == zone)
    return zone in testbed.topology.zones_of(host) or any(host in hosts for hosts in undecided)


def _random_arms(campaign: Campaign, flavor: str, hosts: int) -> Iterator[Finding]:
    for arm in campaign.policies:
        size = arm.parsed.settings()["filter_scheduler"]["host_subset_size"]
        if isinstance(size, int) and 1 < hosts <= size:
            why = f"host_subset_size is {size}, and {hosts} hosts can take it"
            yield Finding("warning", f"{arm.name} places {flavor} at random: {why}", ("policies",))
