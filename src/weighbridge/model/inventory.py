"""The variables that an inventory may set, each with its type and its default."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, Protocol, get_args, get_origin

from .findings import MAPPING, TEXT, Finding, Rule, mistake, whole_from
from .names import FORMAT

Kind = Literal["quick", "kolla", "existing"]
CpuMetric = Literal["per-host", "machine-wide", "missing"]
Exporter = Literal["kolla", "debian"]


@dataclass(frozen=True)
class Variables:
    weighbridge_format: int = FORMAT
    testbed_name: str = ""
    testbed_cloud: Kind = "quick"
    testbed_guests: Literal["auto", "kvm", "container", "emulated"] = "auto"
    testbed_management_subnet: str = ""
    testbed_guest_subnet: str = ""
    testbed_guest_gateway: str = ""
    testbed_guest_pool: dict = field(default_factory=dict)
    testbed_cpu_metric: CpuMetric = "missing"
    testbed_guest_exporter: Exporter | None = None  # Debian's on a lab, and otherwise Kolla's
    guest_access: dict = field(default_factory=dict)
    guest_image_stock: str = ""
    guest_image_stock_sha256: str = ""
    project_quota: dict = field(default_factory=dict)  # the role `project` has the default

    existing_cloud_name: str = ""
    existing_clouds_yaml: str = ""
    existing_installer: Literal["kolla", "systemd"] = "systemd"
    existing_lab: str = ""

    kolla_bootstrap: bool = True
    kolla_globals: dict = field(default_factory=dict)
    kolla_groups: dict = field(default_factory=dict)
    kolla_settings_dir: str = ""
    kolla_use_test_images: bool = False

    topology_regions: dict = field(default_factory=dict)
    topology_cells: dict = field(default_factory=dict)
    topology_zones: dict = field(default_factory=dict)
    topology_aggregates: dict = field(default_factory=dict)
    topology_flavors: dict = field(default_factory=dict)
    topology_images: dict = field(default_factory=dict)
    topology_networks: dict = field(default_factory=dict)

    loadaware_options: dict = field(default_factory=dict)
    campaign_loadaware_options: dict = field(default_factory=dict)
    scheduler_policy: str = ""
    prometheus_scrape_interval_s: int | None = None  # follows the kind of guest


OF_THE_CONTROLLER = ("scheduler_policy", "prometheus_scrape_interval_s")  # the others are of the group `all`
OF_A_HOST = ("ansible_host", "capacity", "hardware")


@dataclass(frozen=True)
class Host:
    address: str = ""
    capacity: Any = field(default_factory=dict)
    hardware: Any = field(default_factory=dict)


class Unreadable(ValueError):
    """A value or a file that Ansible cannot evaluate."""


class Inventory(Protocol):
    """Only Ansible can evaluate an inventory, so the lookup `weighbridge.lab.testbed` provides this."""

    groups: dict[str, list[str]]
    python: str  # the one that runs Ansible

    def value(self, host: str, name: str) -> Any:
        """None if it is not set."""

    def file(self, path: Path, names: Iterable[str]) -> dict[str, Any]:
        """Those of the named keys that a YAML file sets. Ansible Vault may have encrypted it."""

    def ssh(self, host: str) -> list[str]:
        """The command by which Ansible reaches the host. The address is its last word."""


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "yes", "on", "y", "t", "1")


_SWITCH = Rule("true or false", lambda it: is_true(it) or str(it).lower() in ("false", "no", "off", "0"))
_TYPES: Mapping[Any, tuple[Rule, Any]] = {
    str: (TEXT, str),
    int: (whole_from(1), int),
    bool: (_SWITCH, is_true),
    dict: (MAPPING, dict),
}


def _typed(annotation: Any, value: object) -> object:
    if type(None) in get_args(annotation):
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Literal:
        if value not in get_args(annotation):
            raise Unreadable(f"is {value!r}; choose from {', '.join(get_args(annotation))}")
        return value
    rule, convert = _TYPES[annotation]
    if not rule.holds(value):
        raise Unreadable(f"must be {rule.words}")  # without the value, which may hold a password
    return convert(value)


def read_variables(inventory: Inventory, findings: list[Finding]) -> Variables:
    """One that cannot be used is added to the findings, and keeps its default."""
    values: dict[str, Any] = {}
    controller = next(iter(inventory.groups.get("controllers", ())), "localhost")
    for each in fields(Variables):
        try:
            value = inventory.value(controller if each.name in OF_THE_CONTROLLER else "localhost", each.name)
            if value is not None:
                values[each.name] = _typed(each.type, value)
        except Unreadable as error:
            findings.append(mistake(str(error), each.name))
    return Variables(**values)


def read_host(inventory: Inventory, name: str, findings: list[Finding]) -> Host:
    values = {}
    for key in OF_A_HOST:
        try:
            values[key] = inventory.value(name, key)
        except Unreadable as error:
            findings.append(mistake(str(error), name, key))
    stated = {key: value for key, value in values.items() if value is not None}
    return Host(str(stated.pop("ansible_host", "")), **stated)
