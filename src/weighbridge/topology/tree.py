"""A testbed as a tree for the terminal."""

from collections.abc import Mapping
from functools import cache

from rich.text import Text
from rich.tree import Tree

from weighbridge.model.names import EXCLUSIVE_KEYS
from weighbridge.model.testbed import Testbed
from weighbridge.topology.review import flavors_of, some


def _leaf(text: str, note: str) -> Text:
    return Text.assemble(text, (f"  {note}" if note else "", "dim"))


def tree(title: str, testbed: Testbed, hosts_by_flavor: Mapping[str, list[str]]) -> Tree:
    """Regions and cells are drawn where there is more than one."""
    root, topology = Tree(Text(title)), testbed.topology
    is_divided = len({(each.region, each.cell) for each in testbed.layout.hosts.values()}) > 1

    @cache
    def branch(*path: str) -> Tree:
        return branch(*path[:-1]).add(Text(path[-1], "bold")) if path else root

    def path_of(host: str) -> tuple[str, ...]:
        place = testbed.layout.hosts[host]
        above = (f"region {place.region}", f"cell {place.cell}") if is_divided else ()
        return (*above, f"zone {topology.zones_of(host)[0]}") if host in testbed.facts else above

    def aggregate(name: str) -> str:
        is_exclusive = any(key.startswith(EXCLUSIVE_KEYS) for key in topology.aggregates[name].metadata or ())
        return f"{name} (exclusive)" if is_exclusive else name

    for path, host in sorted(
        (path_of(host), host) for host in (testbed.layout.hosts if is_divided else testbed.facts)
    ):
        names = ", ".join(
            aggregate(name) for name in topology.memberships.get(host, ()) if not topology.is_zone(name)
        )
        branch(*path).add(_leaf(host, names and f"in {names}" if host in testbed.facts else "control plane"))
    for name, flavor in flavors_of(testbed).items():
        size = f"{name}: {flavor.vcpus} vCPU, {flavor.ram_mb} MB, {flavor.disk_gb} GB"
        branch("flavors").add(_leaf(size, f"on {some(hosts_by_flavor[name])}" if hosts_by_flavor else ""))
    for name, image in testbed.declared.topology_images.items():
        branch("images").add(_leaf(name, image["file"]))
    for name, network in testbed.declared.topology_networks.items():
        branch("networks").add(
            _leaf(f"{name}: {network['subnet']}", f"VLAN {network['vlan']}" if "vlan" in network else "")
        )
    return root
