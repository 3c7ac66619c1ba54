"""What follows for each region from a testbed's description: its logins, the plugin's options, cloud.json."""

from pathlib import Path
from typing import Any

from . import kolla, options
from .findings import Finding, mistake
from .inventory import Inventory, Unreadable
from .names import FIRST_REGION, OWN, OWN_PRIVATE, region_suffix
from .testbed import Region, Testbed
from .topology import nova_strings

_LOGIN = ("prometheus_username", "prometheus_password")


def describe(testbed: Testbed, name: str, inventory: Inventory) -> Region:
    given, state, suffix = testbed.declared, testbed.paths.state_dir, region_suffix(name)
    region = Region(**vars(testbed.layout.regions[name]), suffix=suffix, kolla_dir=f"{state}/kolla{suffix}")
    region.address = "".join(testbed.addresses[host] for host in region.controllers[:1])
    region.options = options.capacities(testbed.capacities)

    def environment(file: str, entry: str) -> dict[str, str]:
        into_lab = {"PLAYBOOK_PYTHON": inventory.python, "no_proxy": "*"} if testbed.on_lab else {}
        login = {"OS_CLIENT_CONFIG_FILE": file, "OS_CLOUD": entry}
        return into_lab | {key: value for key, value in login.items() if value}

    region.environment = environment(f"{state}/clouds.yaml", testbed.name + suffix)
    if testbed.kind == "quick":
        region.scrape_s = given.prometheus_scrape_interval_s or (5 if testbed.guests == "emulated" else 1)
        region.options |= options.of_a_lab(region.address, region.scrape_s, testbed.guests)
    elif testbed.kind == "kolla":
        region.admin_environment = environment(f"{region.kolla_dir}/clouds.yaml", "kolla-admin")
        testbed.findings += _add_kollas(testbed, name, region, inventory)
    else:
        region.admin_environment = environment(given.existing_clouds_yaml, given.existing_cloud_name)
    region.options |= nova_strings(given.loadaware_options)
    region.trial_options = options.in_trials(region.options, given.campaign_loadaware_options)
    region.login = {key: value for key, value in region.options.items() if key in _LOGIN}
    try:
        region.record = _record(testbed, name, region, inventory)
    except Unreadable as error:
        testbed.findings.append(mistake(f"the way to log in cannot be read: {error}", "guest_access"))
    return region


def _add_kollas(testbed: Testbed, name: str, region: Region, inventory: Inventory) -> list[Finding]:
    given, is_first = testbed.declared, name == FIRST_REGION
    region.kolla_globals = given.topology_regions.get(name, {}).get("kolla_globals", {})
    unplaced = [host for host in testbed.kolla_servers if is_first and host not in testbed.layout.hosts]
    region.kolla_servers = [*region.hosts, *unplaced]
    server = next(iter(region.controllers), "localhost")
    try:
        found = kolla.settings(
            inventory, server, given.kolla_globals, given.kolla_settings_dir, region.kolla_globals
        )
    except Unreadable as error:
        return [mistake(str(error), "kolla_settings_dir")]
    region.scrape_s = kolla.seconds(found["prometheus_scrape_interval"])
    address = "" if is_first else region.kolla_globals["kolla_internal_vip_address"]
    try:
        folder = Path(region.kolla_dir)
        region.options |= kolla.prometheus_login(inventory, folder, address, found["prometheus_port"])
    except Unreadable as error:  # as it is until the deploy, so it is no finding
        testbed.refusals["logins"].append(f"Kolla's login for Prometheus is not known here: {error}")
    return list(kolla.scrape_mistakes(found))


def _record(testbed: Testbed, name: str, region: Region, inventory: Inventory) -> dict[str, Any]:
    given, state = testbed.declared, testbed.paths.state_dir
    record: dict[str, Any] = {
        "name": testbed.name,
        "region": None if testbed.kind == "existing" else name,
        "clouds_yaml": f"{state}/clouds.yaml",
        "prometheus_url": region.options.get("prometheus_url"),
        "prometheus_login": f"{state}/prometheus.json",
        "loadaware": {key: value for key, value in region.trial_options.items() if key not in _LOGIN},
        "computes": {host: dict(testbed.capacities[host]) for host in region.computes},
        "measured_on": testbed.guests or "emulated",
        "image": OWN if testbed.kind == "quick" else testbed.own_name,
        "network": OWN,
        "keypair": OWN,
        "guest_user": "root",
        "guest_key": f"{state}/guest_key",
    }
    for host, compute in record["computes"].items() if testbed.kind != "existing" else ():
        compute["cell"] = testbed.layout.hosts[host].cell
        if testbed.kind == "quick":
            compute |= testbed.topology.standing(host) | {"virt_type": testbed.virt_type}
    if testbed.kind == "quick":
        return record
    access = given.guest_access
    if access.get("via") == "floating":
        access = {"network": OWN_PRIVATE, "floating_network": OWN} | access

    def ssh(host: str) -> list[str]:
        *command, address = inventory.ssh(host)
        return [*command, *(["-F", f"{state}/ssh/config"] if host in testbed.lab_hosts else []), address]

    return record | {
        "probe_first": True,
        "cpu_metric": "machine-wide" if testbed.on_lab else given.testbed_cpu_metric,
        "guest_exporter": given.testbed_guest_exporter or ("debian" if testbed.on_lab else "kolla"),
        "network": str(access.get("network", OWN)),
        "flavor_prefix": f"{testbed.own_name}." if testbed.kind == "existing" else "",
        "floating_network": access.get("floating_network"),
        "jump": ssh(access["jump_host"]) if "jump_host" in access else [],
        "generators": {host: ssh(host) for host in testbed.generators},
    }
