"""A declaration as a tree for the terminal."""

from collections.abc import Mapping
from functools import cache

from rich.text import Text
from rich.tree import Tree

from weighbridge.topology.declaration import OWN_TRAIT, Declaration
from weighbridge.topology.review import some


def _leaf(text: str, note: str) -> Text:
    return Text.assemble(text, (f"  {note}" if note else "", "dim"))


def tree(title: str, declared: Declaration, hosts_by_flavor: Mapping[str, list[str]]) -> Tree:
    """Regions and cells are drawn where there is more than one."""
    root = Tree(Text(title))
    is_divided = len({(each.region, each.cell) for each in declared.places.values()}) > 1

    @cache
    def branch(*path: str) -> Tree:
        return branch(*path[:-1]).add(Text(path[-1], "bold")) if path else root

    def path_of(host: str) -> tuple[str, ...]:
        place = declared.place_of(host)
        above = (f"region {place.region}", f"cell {place.cell}") if is_divided else ()
        return (*above, f"zone {declared.zones_of(host)[0]}") if host in declared.hosts else above

    def aggregate(name: str) -> str:
        is_exclusive = any(key.startswith(OWN_TRAIT) for key in declared.aggregates[name].metadata or ())
        return f"{name} (exclusive)" if is_exclusive else name

    for path, host in sorted(
        (path_of(host), host) for host in (declared.places if is_divided else declared.hosts)
    ):
        names = ", ".join(
            aggregate(name) for name in declared.memberships.get(host, ()) if not declared.is_zone(name)
        )
        branch(*path).add(_leaf(host, names and f"in {names}" if host in declared.hosts else "control plane"))
    for name, flavor in declared.flavors.items():
        size = f"{name}: {flavor.vcpus} vCPU, {flavor.ram_mb} MB, {flavor.disk_gb} GB"
        branch("flavors").add(_leaf(size, f"on {some(hosts_by_flavor[name])}" if hosts_by_flavor else ""))
    for name, image in declared.images.items():
        branch("images").add(_leaf(name, image["file"]))
    for name, network in declared.networks.items():
        branch("networks").add(
            _leaf(f"{name}: {network['subnet']}", f"VLAN {network['vlan']}" if "vlan" in network else "")
        )
    return root
