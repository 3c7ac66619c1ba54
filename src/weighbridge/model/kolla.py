"""The settings that Kolla-Ansible will have, as far as the kit must know them before and after a deploy."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .findings import Finding, mistake
from .inventory import Inventory, Unreadable, Variables
from .layout import Groups
from .names import FIRST_REGION

# With Kolla's defaults. None where that is another setting's value.
CHECKED = {
    "prometheus_scrape_interval": "60s",
    "prometheus_libvirt_exporter_interval": "60s",
    "prometheus_openstack_exporter_timeout": "45s",
    "prometheus_openstack_exporter_interval": None,
    "prometheus_openstack_network_exporter_interval": None,
    "prometheus_elasticsearch_exporter_interval": None,
    "prometheus_ceph_exporter_interval": None,
    "prometheus_node_exporter_cmdline_extras": "",
    "prometheus_node_exporter_port": "9100",
    "prometheus_port": "9091",
    "keystone_internal_port": "5000",
    "placement_api_port": "8780",
    "glance_api_port": "9292",
    "neutron_server_port": "9696",
    "network_interface": "eth0",
    "api_interface": None,
    "kolla_container_engine": "docker",
    "docker_apt_package": "docker-ce",
    "docker_yum_package": "docker-ce",
    "customize_etc_hosts": True,
    "disable_firewall": True,
    "change_selinux": True,
}
# Left to itself, bootstrap-servers stops the firewall, makes SELinux permissive, and removes lxd and more.
BOOTSTRAP = {
    "disable_firewall": False,
    "change_selinux": False,
    "ubuntu_pkg_removals": [],
    "redhat_pkg_removals": [],
}
_TOP_GROUPS = ("control", "network", "monitoring", "storage", "compute")
_ADDRESS = "kolla_internal_vip_address"
_EXPORTER_INTERVAL = "prometheus_openstack_exporter_interval"
_EXPORTER_TIMEOUT = "prometheus_openstack_exporter_timeout"
_FIXED_TIMEOUT_S = 10  # Kolla's template has this for every job but the OpenStack exporter's
_UNITS_S = {"y": 365 * 86400, "w": 7 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_DURATION = re.compile("".join(f"(?:([0-9]+){unit})?" for unit in _UNITS_S))


def seconds(duration: object) -> float:
    """As Prometheus reads its configuration: `90s`, `1m30s`, `1500ms`. 0 for what it refuses."""
    counts = found.groups() if (found := _DURATION.fullmatch(str(duration))) else ()
    return sum(int(count or 0) * unit for count, unit in zip(counts, _UNITS_S.values(), strict=False))


def user_files(folder: str) -> list[Path]:
    """In the order in which Kolla reads them."""
    own = Path(folder).resolve()
    return list(
        filter(Path.is_file, [own / "globals.yml", *sorted(own.glob("globals.d/[!.]*"))] * bool(folder))
    )


def settings(inventory: Inventory, server: str, stated: Mapping, folder: str, regional: Mapping) -> dict:
    """A value that rests on other variables of Kolla's cannot be evaluated here, and counts as not set."""
    found = dict(CHECKED)
    for name in CHECKED:
        with suppress(Unreadable):
            found[name] = found[name] if (value := inventory.value(server, name)) is None else value
    files = (path for path in user_files(folder) if path.suffix in (".yml", ".yaml", ".json"))
    for source in BOOTSTRAP, stated, *(inventory.file(path, CHECKED) for path in files), regional:
        found |= {name: source[name] for name in CHECKED if name in source}
    return found


def scrape_mistakes(found: Mapping[str, Any]) -> Iterator[Finding]:
    """With an interval below its time-out, Prometheus never starts."""
    for name, value in found.items():
        if value is None or not name.endswith(("_interval", "_timeout")):
            continue
        least = seconds(found[_EXPORTER_TIMEOUT]) if name == _EXPORTER_INTERVAL else _FIXED_TIMEOUT_S
        if not seconds(value):
            yield mistake(f"{name} is '{value}', and Prometheus needs a duration such as 15s or 1m30s.", name)
        elif name != _EXPORTER_TIMEOUT and seconds(value) < least:
            cause = f"Kolla gives that scrape {least:g} s, so Prometheus would not start"
            yield mistake(f"{name} is {value}, but {cause}. Make it {least:g}s or more.", name)


def own_globals(found: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the kit's settings that depend on the user's."""
    # Kolla would scrape its OpenStack exporter, which lists the whole cloud, as often as any other.
    usual = max(60, seconds(found[_EXPORTER_TIMEOUT]), seconds(found["prometheus_scrape_interval"]))
    interval = f"{math.ceil(seconds(found[_EXPORTER_INTERVAL]) or usual)}s"
    # The time-out too, or Kolla's own would outrank one that is set for the inventory's group `all`.
    own = BOOTSTRAP | {_EXPORTER_INTERVAL: interval, _EXPORTER_TIMEOUT: found[_EXPORTER_TIMEOUT]}
    if not found[extras := "prometheus_node_exporter_cmdline_extras"]:
        # The first tells a server's disks from tenants' volumes. The second serves the plugin's metrics.
        own[extras] = (
            "--path.udev.data=/host/run/udev/data"
            "{{ ' --collector.textfile.directory=/host/var/lib/nova-loadaware/state'"
            " if inventory_hostname in groups['nova-scheduler'] else '' }}"
        )
    return own


def prometheus_login(inventory: Inventory, folder: Path, address: str, port: object) -> dict[str, str]:
    """The plugin's options, from what the deploy wrote. Without an `address`, that of Keystone is taken."""
    try:
        clouds = inventory.file(folder / "clouds.yaml", ["clouds"])["clouds"]
        keystone = urlsplit(clouds["kolla-admin-internal"]["auth"]["auth_url"])
        password = inventory.file(folder / "passwords.yml", ["prometheus_password"])["prometheus_password"]
    except KeyError as error:
        raise Unreadable(f"the files in {folder} lack {error}") from error
    host = address or keystone.hostname or ""
    url = f"{keystone.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
    return {"prometheus_url": url, "prometheus_username": "admin", "prometheus_password": str(password)}


def servers(given: Variables, groups: Groups) -> list[str]:
    """An inventory's other hosts, such as load generators, are not Kolla's."""
    named = (name for members in given.kolla_groups.values() for name in members)
    own = ("controllers", "cell_controllers", "computes", *named)
    return list(dict.fromkeys(host for name in own for host in groups.get(name, ())))


def mistakes(given: Variables, groups: Groups) -> Iterator[Finding]:
    if given.kolla_settings_dir and not Path(given.kolla_settings_dir).is_dir():
        yield mistake(f"{given.kolla_settings_dir} is not a folder", "kolla_settings_dir")
    further = {name: each for name, each in given.topology_regions.items() if name != FIRST_REGION}
    if further and not given.kolla_globals.get(_ADDRESS):
        yield mistake(f"{_ADDRESS} is missing, at which other regions find Keystone", "kolla_globals")
    for name, region in further.items():
        if _ADDRESS not in region.get("kolla_globals", {}):
            yield mistake(f"kolla_globals needs the region's own {_ADDRESS}", "topology_regions", name)
    for name, members in given.kolla_groups.items():
        if not isinstance(members, list):
            yield mistake(f"must be a list of groups, not {members!r}", "kolla_groups", name)
        elif unknown := [each for each in members if each not in (*groups, *_TOP_GROUPS)]:
            yield mistake(f"the inventory has no group {unknown[0]!r}", "kolla_groups", name)
