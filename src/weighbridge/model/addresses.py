"""Who gets which address of a subnet. The first is this machine's, and the last is spare."""

from collections.abc import Iterator, Mapping
from ipaddress import IPv4Address, IPv4Network

from .findings import Finding, mistake
from .inventory import Variables


def network(text: object) -> IPv4Network | None:
    try:
        return IPv4Network(str(text))
    except ValueError:
        return None


def guest_pool(subnet: str, part: int = 0, parts: int = 1, within: Mapping | None = None) -> dict[str, str]:
    """Regions that share a wire each take one part, since their Neutrons know nothing of each other."""
    whole = IPv4Network(subnet)
    first, last = map(IPv4Address, (within["start"], within["end"]) if within else (whole[2], whole[-3]))
    start, end = (first + (int(last) - int(first) + 1) * each // parts for each in (part, part + 1))
    return {"start": str(start), "end": str(end - 1)}


def spare_address(subnet: IPv4Network) -> str:
    return f"{subnet[-2]}/{subnet.prefixlen}"


def _is_host_in(subnet: IPv4Network, address: object) -> bool:
    try:
        return subnet.network_address < IPv4Address(str(address)) < subnet.broadcast_address
    except ValueError:
        return False


def of_lab_hosts(management: IPv4Network, addresses: Mapping[str, str]) -> Iterator[Finding]:
    owners = {str(management.network_address + 1): "this machine"}
    for host, address in addresses.items():
        if not _is_host_in(management, address):
            yield mistake(f"{address} is not a host address in {management}", host, "ansible_host")
        elif (owner := owners.setdefault(address, host)) != host:
            yield mistake(f"{address} is taken by {owner}", host, "ansible_host")


def of_subnets(given: Variables, lab_addresses: Mapping[str, str]) -> Iterator[Finding]:
    makes_network = given.testbed_cloud != "existing" and "network" not in given.guest_access
    for name, is_needed in (
        ("testbed_management_subnet", lab_addresses),
        ("testbed_guest_subnet", lab_addresses or makes_network),
    ):
        if (text := getattr(given, name)) and not ((subnet := network(text)) and subnet.num_addresses > 2):
            yield mistake(f"must be like 10.0.0.0/24, not {text!r}", name)
        elif is_needed and not text:
            yield mistake("is missing", name)
    if management := network(given.testbed_management_subnet):
        yield from of_lab_hosts(management, lab_addresses)
        if lab_addresses and (guests := network(given.testbed_guest_subnet)) and guests.overlaps(management):
            yield mistake(f"overlaps testbed_management_subnet, {management}", "testbed_guest_subnet")
    if (guests := network(given.testbed_guest_subnet)) and (pool := given.testbed_guest_pool):
        ends = [pool.get(end) for end in ("start", "end")]
        if not all(_is_host_in(guests, end) for end in ends) or IPv4Address(ends[0]) > IPv4Address(ends[1]):
            yield mistake(f"needs a start and a later end in {guests}", "testbed_guest_pool")
