"""Which region and cell each host is in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from .findings import LIST, MAPPING, Finding, mistake, of_mapping
from .inventory import Variables
from .names import FIRST_CELL, FIRST_REGION

Groups = Mapping[str, Sequence[str]]
_GROUPS = ("controllers", "cell_controllers", "computes")
_NAMES = {
    "region": (r"[A-Za-z][A-Za-z0-9_-]{0,62}", "letters, digits, hyphens and underscores"),
    "cell": (r"(?!cell0$)[a-z][a-z0-9_]{0,26}", "lower-case letters, digits and underscores, and not cell0"),
}


@dataclass(frozen=True)
class Place:
    region: str = FIRST_REGION
    cell: str = FIRST_CELL


@dataclass
class Members:
    controllers: list[str] = field(default_factory=list)
    computes: list[str] = field(default_factory=list)


@dataclass
class RegionMembers(Members):
    hosts: list[str] = field(default_factory=list)
    cells: dict[str, Members] = field(default_factory=dict)


@dataclass
class Layout:
    """`up` keeps it as layout.json, since no API tells a host's cell."""

    regions: dict[str, RegionMembers] = field(default_factory=dict)
    hosts: dict[str, Place] = field(default_factory=dict)


@dataclass
class Changes:
    """What `up` would do to a lab, and what it cannot."""

    joining: list[str] = field(default_factory=list)
    leaving: dict[str, list[str]] = field(default_factory=dict)  # by region
    refusals: list[str] = field(default_factory=list)


def cloud_layout(groups: Groups, regions: Mapping, cells: Mapping) -> Layout:
    """A host that no region or cell lists is in the first."""
    region_of, cell_of = (
        {str(host): name for name, each in declared.items() for host in each["hosts"]}
        for declared in (regions, cells)
    )
    layout = Layout({name: RegionMembers() for name in (FIRST_REGION, *regions)})
    for group in _GROUPS:
        for host in groups.get(group, ()):
            place = Place(region_of.get(host, FIRST_REGION), cell_of.get(host, FIRST_CELL))
            region = layout.regions[place.region]
            cell = region.cells.setdefault(place.cell, Members())
            (cell.computes if group == "computes" else cell.controllers).append(host)
            if group != "cell_controllers":
                getattr(region, group).append(host)
            if host not in layout.hosts:
                region.hosts.append(host)
            layout.hosts[host] = place
    return layout


def changes(declared: Layout, built: Mapping) -> Changes:
    """`built` is layout.json, or empty before the first `up`."""
    was, now = built.get("hosts", {}), declared.hosts
    computes = {host for region in built.get("regions", {}).values() for host in region["computes"]}
    found = Changes([host for host in now if was and host not in was])
    for host, place in was.items():
        where = f"{place['cell']} of {place['region']}"
        if host not in now and host in computes:
            found.leaving.setdefault(place["region"], []).append(host)
        elif host not in now:
            found.refusals.append(f"{host} runs {where}, which needs it. Without it, run `down`, then `up`")
        elif asdict(now[host]) != place:
            way = "take it out of the inventory and run `up`" if host in computes else "run `down`"
            found.refusals.append(f"{host} is in {where}; to move it, {way} first")
    return found


def _listing_mistakes(kind: str, declared: dict, hosts: set[str]) -> Iterator[Finding]:
    pattern, words = _NAMES[kind]
    rules = {"hosts": LIST} | ({"kolla_globals": MAPPING} if kind == "region" else {})
    seen: dict[str, str] = {}
    for name, entry in declared.items():
        keys = f"topology_{kind}s", name
        if not re.fullmatch(pattern, name):
            yield mistake(f"a name starts with a letter, and is {words}", *keys)
        yield from (wrong := list(of_mapping(keys, entry, rules, ["hosts"])))
        for host in () if wrong else map(str, entry["hosts"]):
            if host not in hosts:
                yield mistake(f"{host} is not in controllers, cell_controllers or computes", *keys)
            elif seen.setdefault(host, name) != name:
                yield mistake(f"{host} is in the {kind} {seen[host]} too", *keys)


def mistakes(given: Variables, groups: Groups) -> Iterator[Finding]:
    regions, cells = given.topology_regions, given.topology_cells
    controllers, cell_controllers, computes = (set(groups.get(name, ())) for name in _GROUPS)
    hosts = controllers | cell_controllers | computes
    if wrong := [*_listing_mistakes("region", regions, hosts), *_listing_mistakes("cell", cells, hosts)]:
        yield from wrong
        return
    layout = cloud_layout(groups, regions, cells)

    def head_count(group: str, count: int, *keys: str) -> Iterator[Finding]:
        if not count or (given.testbed_cloud == "quick" and count > 1):
            cause = f"the group {group} must hold one {'of its hosts' if keys else 'host'}, not {count}"
            yield mistake(cause, *keys or (group,))

    for name, region in layout.regions.items():
        keys = ("topology_regions", name) if regions else ()
        yield from head_count("controllers", len(region.controllers), *keys)
        if not region.computes and given.testbed_cloud != "existing":
            yield mistake("has no compute", *keys) if keys else mistake("the group is empty", "computes")
    further = {name: set(map(str, each["hosts"])) for name, each in cells.items() if name != FIRST_CELL}
    for name, members in further.items():
        keys = "topology_cells", name
        yield from head_count("cell_controllers", len(members & cell_controllers), *keys)
        for host in sorted(members & controllers):
            yield mistake(f"{host} is a region's controller, which runs {FIRST_CELL}", *keys)
        if len(spanned := {layout.hosts[host].region: host for host in sorted(members)}) > 1:
            places = " and ".join(f"{host} in {region}" for region, host in spanned.items())
            yield mistake(f"has {places}, and a cell lies in one region", *keys)
    for host in sorted(cell_controllers.difference(*further.values())):
        yield mistake(f"no further cell of topology_cells lists {host}", "cell_controllers")
