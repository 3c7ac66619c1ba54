"""What keeps an inventory's hosts, its way to the guests or its topology from being built."""

import re
from collections.abc import Collection, Iterator, Mapping

from .addresses import network
from .findings import (
    AMOUNT,
    COUNT,
    LIST,
    MAPPING,
    SWITCH,
    TEXT,
    Finding,
    Keys,
    Rule,
    mistake,
    of_mapping,
    whole_from,
)
from .inventory import Host, Variables
from .layout import Groups
from .names import CAPS, OWN, SIZES

_CAPS = dict.fromkeys(CAPS, AMOUNT)
_FACTS = {"ssd": SWITCH} | dict.fromkeys((*SIZES, "net_mbit_s"), AMOUNT)
_CONDITIONS = {key if key == "ssd" else f"min_{key}": rule for key, rule in _FACTS.items()}
_FLAVOR = {
    **dict.fromkeys(("vcpus", "ram_mb"), whole_from(1)),
    **dict.fromkeys(("disk_gb", "ephemeral_gb", "swap_mb"), whole_from(0)),
    "id": Rule("text", lambda value: isinstance(value, str | int)),
    "description": Rule("text", lambda value: isinstance(value, str)),
    "is_public": SWITCH,
    "extra_specs": MAPPING,
}
_IMAGE = {
    "file": Rule("a full path, such as {{ inventory_dir }}/NAME", lambda it: str(it).startswith(("/", "~"))),
    "disk_format": TEXT,
    "properties": MAPPING,
}
_NETWORK = {
    "subnet": Rule("like 10.0.0.0/24, /28 or wider", lambda it: (net := network(it)) and net.prefixlen <= 28),
    "vlan": Rule("a whole number from 1 to 4094", lambda value: type(value) is int and 1 <= value <= 4094),
}
_NETWORKS = Rule(
    "a list of networks, such as [10.0.0.0/24]", lambda it: it and LIST.holds(it) and all(map(network, it))
)
_NAME = Rule("a name", lambda value: value and TEXT.holds(value))
_WAYS_IN = {"provider": (), "floating": ("floating_network",), "jump": ("jump_host",)}  # and what each needs


def of_hosts(hosts: Mapping[str, Host], groups: Groups, on_lab_hosts: bool) -> Iterator[Finding]:
    computes = groups.get("computes", ())
    capacity = dict.fromkeys(SIZES, COUNT) | _CAPS if on_lab_hosts else _CAPS
    for name in computes:
        yield from of_mapping(
            (name, "capacity"), hosts[name].capacity, capacity, capacity if on_lab_hosts else ()
        )
        yield from of_mapping((name, "hardware"), hosts[name].hardware, _FACTS)
    if on_lab_hosts:
        controllers = (*groups.get("controllers", ()), *groups.get("cell_controllers", ()))
        for name in (*controllers, *computes):
            if not re.fullmatch(r"[a-z][a-z0-9-]{0,62}", name):
                yield mistake(
                    "a name is lower-case letters, digits and hyphens, and starts with a letter", name
                )
        yield from (
            mistake("is both controller and compute", name) for name in controllers if name in computes
        )
        return
    for name, host in hosts.items():  # a shipped inventory leaves these for its user to fill in
        if re.fullmatch(r"192\.0\.2\.\d+", host.address):
            cause = f"{host.address} is an example's address, which `up` refuses; put in yours"
            yield Finding("warning", cause, (name, "ansible_host"))


def of_access(given: Variables, groups: Groups) -> Iterator[Finding]:
    access, generators = given.guest_access, groups.get("load_generators", ())
    for name in sorted(set(generators) & set(groups.get("computes", ()))):
        yield mistake("is both load generator and compute, so it would measure its own load", name)
    if (via := str(access.get("via"))) not in _WAYS_IN:
        yield mistake(f"needs via, one of {', '.join(_WAYS_IN)}", "guest_access")
        return
    # On a cloud of its own the kit makes all the networks, or none.
    networks = {"network", "floating_network"}
    makes_networks = given.testbed_cloud != "existing" and networks.isdisjoint(access)
    rules = {"allowed_from": _NETWORKS} | dict.fromkeys(("via", "network", *_WAYS_IN[via]), _NAME)
    required = (key for key in rules if not (makes_networks and key in networks))
    yield from of_mapping(("guest_access",), access, rules, required)
    if via == "jump" and access.get("jump_host") and access["jump_host"] not in groups["all"]:
        yield mistake(f"{access['jump_host']} is not in the inventory", "guest_access", "jump_host")
    if via == "jump" and not generators:
        yield mistake("behind a jump host, load_generators needs a host that reaches guests", "guest_access")


def of_existing_cloud(given: Variables) -> Iterator[Finding]:
    if not given.loadaware_options.get("prometheus_url"):
        yield mistake("prometheus_url is missing", "loadaware_options")
    for kind in "aggregates", "zones", "images", "networks", "regions", "cells":
        if getattr(given, f"topology_{kind}"):
            yield mistake(f"the kit uses an existing cloud's {kind}, and makes none", f"topology_{kind}")


def _of_members(keys: Keys, group: object, computes: Collection[str], **more: Rule) -> Iterator[Finding]:
    yield from (wrong := list(of_mapping(keys, group, {"hosts": LIST, "select": MAPPING} | more)))
    if wrong or not isinstance(group, dict):
        return
    if ("hosts" in group) == ("select" in group):
        yield mistake("give hosts or select, not both" if "hosts" in group else "hosts is missing", *keys)
    yield from of_mapping((*keys, "select"), group.get("select", {}), _CONDITIONS)
    for host in group.get("hosts", ()):
        if str(host) not in computes:
            yield mistake(f"{host} is not a compute", *keys)
    if group.get("exclusive") and all(":" in key for key in group.get("metadata", ())):
        yield mistake("is exclusive, and has no metadata that a flavor could ask for", *keys)


def of_topology(given: Variables, computes: Collection[str]) -> Iterator[Finding]:
    for name, aggregate in given.topology_aggregates.items():
        keys = "topology_aggregates", name
        yield from _of_members(keys, aggregate, computes, metadata=MAPPING, exclusive=SWITCH)
    for name, zone in given.topology_zones.items():
        yield from _of_members(keys := ("topology_zones", name), zone, computes)
        if name in given.topology_aggregates:
            yield mistake("an aggregate has that name too, and in Nova a zone is an aggregate", *keys)
        if ":" in name:
            yield mistake("Nova reads a colon as the start of a host's name", *keys)
    for name, flavor in given.topology_flavors.items():
        if isinstance(flavor, dict):
            flavor = {key: value for key, value in flavor.items() if value is not None}
        yield from of_mapping(("topology_flavors", name), flavor, _FLAVOR, SIZES)
    on_vlan = ["vlan"] if given.testbed_cloud == "quick" else []
    for variable, rules, required in (
        ("topology_images", _IMAGE, ["file"]),
        ("topology_networks", _NETWORK, ["subnet", *on_vlan]),
    ):
        for name, entry in getattr(given, variable).items():
            if re.match(f"{OWN}($|-)", name):
                yield mistake("that name is for the kit's own", variable, name)
            yield from of_mapping((variable, name), entry, rules, required)
    if given.guest_image_stock and not re.fullmatch("[0-9a-fA-F]{64}", given.guest_image_stock_sha256):
        yield mistake("needs guest_image_stock_sha256, of 64 hexadecimal digits", "guest_image_stock")
