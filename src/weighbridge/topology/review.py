"""All that can be said against a declaration with no cloud at hand."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from nova_loadaware import policies
from weighbridge.campaign.definition import Campaign
from weighbridge.paths import FIRST_REGION
from weighbridge.topology.declaration import Declaration, Finding, Flavor

with warnings.catch_warnings(record=True):  # the deprecations in Nova's libraries are not the user's
    from weighbridge.topology import keys
    from weighbridge.topology.eligibility import SCOPE, Eligibility, Fit, Requirement, metadata_key

_MOST_NAMED = 5


def some(names: Iterable[str]) -> str:
    listed = sorted(names)
    more = f" and {len(listed) - _MOST_NAMED} more" if len(listed) > _MOST_NAMED else ""
    return ", ".join(listed[:_MOST_NAMED]) + more


def fits(declared: Declaration) -> dict[str, Fit]:
    """An existing cloud's hosts are not in its inventory, so nothing is said of them."""
    if declared.kind == "existing":
        return {}
    eligibility = Eligibility(declared)
    return {name: eligibility.fit(flavor) for name, flavor in declared.flavors.items()}


def review(declared: Declaration, fitted: Mapping[str, Fit]) -> Iterator[Finding]:
    yield from (Finding("error", problem, _keys_named_in(problem)) for problem in declared.problems)
    yield from (Finding("warning", each, _keys_named_in(each)) for each in declared.placeholders)
    yield from _credentials(declared)
    yield from _divisions(declared)
    for name, image in declared.images.items():
        if not Path(image["file"]).expanduser().is_file():
            yield Finding("error", f"{image['file']} is not a file", ("topology_images", name, "file"))
    for name, flavor in declared.flavors.items():
        yield from keys.of_flavor(name, flavor)
    for name, fit in fitted.items():
        yield from _room(("topology_flavors", name), fit, declared)
    if unknown := [host for host, facts in declared.hosts.items() if "ram_mb" not in facts]:
        yield Finding("warning", f"the facts of {some(unknown)} are not gathered yet; `up` does that")


def _keys_named_in(problem: str) -> tuple[str, ...]:
    """The module that finds these begins each with its subject."""
    if named := re.match(r"(flavor|aggregate|zone|region|cell|image|network) (.+?)(?:: | must )", problem):
        return f"topology_{named[1]}s", named[2]
    if named := re.match(r"(?:the group )?([\w.-]+)(?:'s (\w+))?", problem):
        return tuple(filter(None, named.groups()))
    return ()


def _credentials(declared: Declaration) -> Iterator[Finding]:
    for name in declared.empty_options:
        if name.startswith("prometheus_"):
            yield Finding("warning", "is empty", ("loadaware_options", name))
    if declared.kind == "existing":
        from openstack.config import OpenStackConfig
        from openstack.exceptions import ConfigException

        file = declared.login["OS_CLIENT_CONFIG_FILE"]
        try:
            config = OpenStackConfig(config_files=[file] if file else None)
            cause = (
                ""
                if config.get_one(declared.login["OS_CLOUD"] or None, validate=False).auth
                else "none is set"
            )
        except ConfigException as error:
            cause = str(error)
        if cause:
            yield Finding("warning", f"no credentials for the cloud: {cause}", ("existing_cloud_name",))


def _divisions(declared: Declaration) -> Iterator[Finding]:
    for name, aggregate in declared.aggregates.items():
        where = declared.keys_of(name)
        yield from keys.of_aggregate(name, aggregate.metadata or {})
        if aggregate.undecided:
            cause = f"a fact that it selects by is not known for {some(aggregate.undecided)}"
            yield Finding("warning", cause, where)
        elif not aggregate.hosts:
            yield Finding("warning", "holds no host", where)
    for host, names in declared.memberships.items():
        if len(zones := declared.zones_of(host)) > 1:
            last = next(name for name in reversed(names) if declared.aggregates[name].zone)
            cause = f"{host} is in the zones {' and '.join(zones)}, and Nova allows one"
            yield Finding("error", cause, declared.keys_of(last))


def _room(where: tuple[str, ...], fit: Fit, declared: Declaration) -> Iterator[Finding]:
    unmet = [each for each in fit.requirements if not each.met_by | each.open_for]
    for each in unmet:
        yield Finding("error", f"no host can take the flavor: {_why(each, declared)}", (*where, *each.keys))
    if not unmet and not fit.possible_hosts:
        narrow = [each for each in fit.requirements if len(each.met_by | each.open_for) < len(declared.hosts)]
        parts = "; ".join(f"{each.text} leaves {some(each.met_by | each.open_for)}" for each in narrow)
        yield Finding("error", f"no host meets all its requirements: {parts}", where)


def _why(requirement: Requirement, declared: Declaration) -> str:
    if not requirement.keys:
        return f"it is kept out by {requirement.text}"
    if len(requirement.keys) == 1:
        size = requirement.keys[0]
        most = max(facts[size] for facts in declared.hosts.values())
        return f"it needs {requirement.text}, and the largest host has {most:.0f}"
    spec = requirement.keys[1]
    key, wanted = metadata_key(spec), requirement.text.removeprefix(f"{spec}=")
    held = {
        each.metadata[key]
        for each in declared.aggregates.values()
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


def review_campaign(campaign: Campaign, declared: Declaration) -> Iterator[Finding]:
    """Keys are the campaign's. A flavor that is not declared may still be one of the cloud's."""
    if declared.kind == "existing" or declared.problems:
        return
    region = campaign.region or FIRST_REGION
    within = frozenset(host for host in declared.hosts if declared.place_of(host).region == region)
    if not within:
        yield Finding("error", f"the inventory has no region {region}", ("region",))
        return
    if campaign.aggregate in declared.aggregates:
        aggregate = declared.aggregates[campaign.aggregate]
        within &= {*aggregate.hosts, *aggregate.undecided}
    elif campaign.aggregate:
        yield Finding("warning", f"the inventory does not declare {campaign.aggregate}", ("aggregate",))
    own = {name: Flavor(**dict(each)) for name, each in campaign.vm_types.items()}
    eligibility = Eligibility(declared)
    for name, zone in dict.fromkeys((request.flavor, request.zone) for request in campaign.requests):
        if not (flavor := own.get(name) or declared.flavors.get(name)):
            yield Finding("warning", f"neither it nor the inventory declares the flavor {name}")
            continue
        fit = eligibility.fit(flavor)
        if name in own:
            yield from _room(("vm_types", name), fit, declared)
        hosts = {host for host in fit.possible_hosts & within if not zone or _may_be_in(zone, host, declared)}
        if fit.possible_hosts and not hosts:
            limits = {"aggregate": campaign.aggregate, "region": campaign.region}
            where = " in ".join(filter(None, (zone and f"the zone {zone}", *limits.values()))) or region
            yield Finding(
                "error", f"no host of {where} can take {name}", tuple(filter(limits.get, limits))[:1]
            )
        elif fit.possible_hosts:
            yield from _random_arms(campaign, name, len(hosts))


def _may_be_in(zone: str, host: str, declared: Declaration) -> bool:
    undecided = (each.undecided for each in declared.aggregates.values() if each.zone == zone)
    return zone in declared.zones_of(host) or any(host in hosts for hosts in undecided)


def _random_arms(campaign: Campaign, flavor: str, hosts: int) -> Iterator[Finding]:
    for arm in campaign.policies:
        size = policies.parse(arm.policy).settings()["filter_scheduler"]["host_subset_size"]
        if isinstance(size, int) and 1 < hosts <= size:
            why = f"host_subset_size is {size}, and {hosts} hosts can take it"
            yield Finding("warning", f"{arm.name} places {flavor} at random: {why}", ("policies",))
