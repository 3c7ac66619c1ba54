"""A testbed as its inventory declares it. Playbooks have the same as the variable `testbed`."""

from dataclasses import dataclass, field
from typing import Any

from .findings import Finding
from .inventory import Kind, Variables
from .layout import Changes, Layout, RegionMembers
from .topology import Topology


@dataclass
class Paths:
    state_dir: str = ""
    run_dir: str = ""
    cache_dir: str = ""
    fabric: str = ""  # the network namespace of the lab that the cloud is on, if it is on one
    cgroup: str = ""


@dataclass
class Region(RegionMembers):
    suffix: str = ""  # of its entry in clouds.yaml, and of its files in the state folder
    address: str = ""  # of its first controller
    environment: dict[str, str] = field(default_factory=dict)  # logs in as the kit
    admin_environment: dict[str, str] = field(default_factory=dict)
    scrape_s: float = 0  # 0 where the inventory does not tell
    options: dict[str, str] = field(default_factory=dict)  # the plugin's
    trial_options: dict[str, str] = field(default_factory=dict)  # the same while a campaign runs
    login: dict[str, str] = field(default_factory=dict)  # those that are for Prometheus, and secret
    record: dict[str, Any] = field(default_factory=dict)  # cloud.json, less what only the cloud can say
    kolla_dir: str = ""
    kolla_globals: dict[str, Any] = field(default_factory=dict)  # the region's own
    kolla_servers: list[str] = field(default_factory=list)


@dataclass
class Testbed:
    """What has a mistake is left out, so look at `refusals` first. With one in `identity`, all else is."""

    findings: list[Finding] = field(default_factory=list)
    refusals: dict[str, list[str]] = field(default_factory=dict)  # the findings in words, by what they spoil
    declared: Variables = field(default_factory=Variables)
    groups: dict[str, list[str]] = field(default_factory=dict)

    name: str = ""
    kind: Kind = "quick"
    on_lab_hosts: bool = False  # the kit makes the machines
    on_lab: bool = False  # the cloud is on lab hosts, whoever made them
    guests: str = ""  # their kind on the quick installer's lab. Other clouds' are looked at by a campaign
    virt_type: str = "qemu"
    own_name: str = ""  # of the kit's project, user and image in a cloud that others may use too
    paths: Paths = field(default_factory=Paths)
    network_prefix: list[str] = field(default_factory=list)  # leads a command into the lab's network
    api_python: str = ""  # runs the modules that call the cloud's APIs
    spare_address: str = ""  # on the guests' network

    addresses: dict[str, str] = field(default_factory=dict)
    lab_hosts: dict[str, str] = field(default_factory=dict)  # the addresses of those that the kit makes
    capacities: dict[str, dict[str, Any]] = field(default_factory=dict)  # by compute
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)  # gathered, then declared
    generators: list[str] = field(default_factory=list)
    kolla_servers: list[str] = field(default_factory=list)
    layout: Layout = field(default_factory=Layout)
    changes: Changes = field(default_factory=Changes)
    regions: dict[str, Region] = field(default_factory=dict)
    topology: Topology = field(default_factory=Topology)

    @property
    def is_sound(self) -> bool:
        return all(each.level == "warning" for each in self.findings)
