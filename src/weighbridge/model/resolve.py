"""From an inventory to its testbed's description."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..paths import cache_dir, state_dir
from . import addresses, kolla, layout, mistakes, regions
from .findings import Finding, mistake
from .guests import VIRT_TYPES, guest_kind
from .inventory import Host, Inventory, Unreadable, Variables, is_true, read_host, read_variables
from .names import FORMAT, GROUPS, OWN, TESTBED_NAME
from .testbed import Paths, Testbed
from .topology import resolve_topology

# A playbook names the parts that it needs, so that a wrong flavor, which is in `rest`, cannot stop `down`.
_PARTS = {
    "identity": {"weighbridge_format", "testbed_name", "testbed_cloud", "ansible_become"}
    | {"existing_cloud_name", "existing_clouds_yaml", "existing_installer", "existing_lab"},
    "layout": {"topology_regions", "topology_cells", "kolla_groups", "ansible_host", *GROUPS},
    "options": {"loadaware_options", "campaign_loadaware_options", "capacity"}
    | {"testbed_guests", "prometheus_scrape_interval_s"},
}
_OWNERS = {
    "lab": "a lab on this machine",
    "kolla": "a Kolla cloud on real machines",
    "existing": "an existing cloud",
}


def resolve(inventory: Inventory) -> Testbed:
    testbed = Testbed(groups=inventory.groups, refusals={part: [] for part in (*_PARTS, "logins", "rest")})
    given = testbed.declared = read_variables(inventory, testbed.findings)
    testbed.kind = given.testbed_cloud
    has_lab_hosts = bool(testbed.groups.get("lab_hosts"))
    testbed.on_lab_hosts = testbed.kind == "quick" or (testbed.kind == "kolla" and has_lab_hosts)
    _refuse(testbed, _identity_findings(testbed, inventory))
    if not any(each.level == "error" and _part(each) == "identity" for each in testbed.findings):
        _name(testbed, inventory)
        _describe(testbed, _sound_hosts(testbed, inventory), inventory)
    for each in testbed.findings:
        testbed.refusals[_part(each)].append(str(each))
    return testbed


def _part(finding: Finding) -> str:
    return next((part for key in finding.keys[:2] for part in _PARTS if key in _PARTS[part]), "rest")


def _refuse(testbed: Testbed, findings: Iterable[Finding]) -> None:
    """A variable with a mistake goes back to its default, and nothing more is said of it."""
    spoilt = {each.keys[0] for each in testbed.findings} & vars(testbed.declared).keys()
    new = [each for each in findings if each.keys[0] not in spoilt]
    testbed.findings += new
    defaults, wrong = vars(Variables()), {each.keys[0] for each in new}
    testbed.declared = replace(testbed.declared, **{name: defaults[name] for name in wrong & defaults.keys()})


def _identity_findings(testbed: Testbed, inventory: Inventory) -> Iterator[Finding]:
    given = testbed.declared
    if given.weighbridge_format > FORMAT:
        cause = f"is {given.weighbridge_format}, and this release reads up to {FORMAT}: upgrade Weighbridge"
        yield mistake(cause, "weighbridge_format")
        return
    if not re.fullmatch(TESTBED_NAME, given.testbed_name):
        words = "1 to 24 lower-case letters, digits or hyphens, and start with a letter"
        yield mistake(f"testbed_name is {given.testbed_name!r}; it must be {words}", "testbed_name")
        return
    # `down` would remove the other's logins, which for Kolla are the only copy.
    folder, wanted = state_dir() / given.testbed_name, "lab" if testbed.on_lab_hosts else testbed.kind
    marks = {"ssh": "lab", "kolla": "kolla", "clouds.yaml": "existing"}
    owner = next((kind for mark, kind in marks.items() if (folder / mark).exists()), wanted)
    if owner != wanted:
        cause = f"{folder} belongs to {_OWNERS[owner]}, and this inventory is for {_OWNERS[wanted]}"
        advice = "Choose another testbed_name or, if that testbed is gone, move the folder away"
        yield mistake(f"{cause}. {advice}", "testbed_name")
    with suppress(Unreadable):
        if is_true(inventory.value("localhost", "ansible_become")) and os.geteuid() != 0:
            cause = "holds for this machine too, so you could not read the kit's files, and `up` refuses it"
            yield Finding("warning", f"{cause}. Set it for the servers' group", ("ansible_become",))


def _name(testbed: Testbed, inventory: Inventory) -> None:
    name = testbed.name = testbed.declared.testbed_name
    lab = name if testbed.on_lab_hosts else testbed.declared.existing_lab * (testbed.kind == "existing")
    testbed.on_lab, testbed.own_name = bool(lab), f"{OWN}-{name}"
    fabric = lab and f"wb.{lab}"
    testbed.paths = Paths(
        str(state_dir() / name), f"/run/{OWN}/{name}", str(cache_dir()), fabric, f"{OWN}-{name}"
    )
    testbed.network_prefix = ["nsenter", f"--net=/run/netns/{fabric}"] if lab else []
    testbed.api_python = str(state_dir() / lab / "python") if lab else inventory.python


def _sound_hosts(testbed: Testbed, inventory: Inventory) -> dict[str, Host]:
    """Each check may take for granted what those before it have passed."""
    groups = testbed.groups
    hosts = {name: read_host(inventory, name, testbed.findings) for name in groups["all"]}
    if testbed.on_lab_hosts:
        testbed.lab_hosts = {name: hosts[name].address for name in groups.get("lab_hosts", ())}
    _refuse(testbed, mistakes.of_hosts(hosts, groups, testbed.on_lab_hosts))
    _refuse(testbed, addresses.of_subnets(testbed.declared, testbed.lab_hosts))
    if testbed.kind == "existing":
        _refuse(testbed, mistakes.of_existing_cloud(testbed.declared))
    if testbed.kind != "quick":
        _refuse(testbed, mistakes.of_access(testbed.declared, groups))
    _refuse(testbed, layout.mistakes(testbed.declared, groups))
    if testbed.kind == "kolla":
        _refuse(testbed, kolla.mistakes(testbed.declared, groups))
    _refuse(testbed, mistakes.of_topology(testbed.declared, set(groups.get("computes", ()))))
    spoilt = {each.keys[0] for each in testbed.findings if each.level == "error"}
    return {name: Host(host.address) if name in spoilt else host for name, host in hosts.items()}


def _stored(testbed: Testbed, name: str) -> dict[str, Any]:
    path = Path(testbed.paths.state_dir, name)
    return json.loads(path.read_bytes()) if path.exists() else {}


def _describe(testbed: Testbed, hosts: dict[str, Host], inventory: Inventory) -> None:
    given, groups, gathered = testbed.declared, testbed.groups, _stored(testbed, "facts.json")
    testbed.addresses = {name: host.address for name, host in hosts.items()}
    for name in groups.get("computes", ()):
        testbed.capacities[name] = hosts[name].capacity
        testbed.facts[name] = gathered.get(name, {}) | hosts[name].capacity | hosts[name].hardware
    testbed.layout = layout.cloud_layout(groups, given.topology_regions, given.topology_cells)
    testbed.topology = resolve_topology(
        given.topology_aggregates, given.topology_zones, given.topology_flavors, testbed.facts
    )
    if subnet := addresses.network(given.testbed_guest_subnet):
        testbed.spare_address = addresses.spare_address(subnet)
    if testbed.kind == "quick":
        testbed.changes = layout.changes(testbed.layout, _stored(testbed, "layout.json"))
        try:
            testbed.guests = guest_kind(
                given.testbed_guests, bool(given.topology_images or given.guest_image_stock)
            )
        except ValueError as error:
            testbed.findings.append(mistake(str(error), "testbed_guests"))
        testbed.virt_type = VIRT_TYPES.get(testbed.guests, "qemu")
    else:
        testbed.generators = groups.get("load_generators", [])
    if testbed.kind == "kolla":
        testbed.kolla_servers = kolla.servers(given, groups)
    testbed.regions = {name: regions.describe(testbed, name, inventory) for name in testbed.layout.regions}
