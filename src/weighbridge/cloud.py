"""What the layers up to Policy hand to a campaign, however the cloud was built."""

import json
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, Protocol

import openstack.config
from openstack.connection import Connection
from pydantic import BaseModel, ConfigDict

from nova_loadaware.policies import Definition
from weighbridge.model.inventory import CpuMetric, Exporter
from weighbridge.model.names import region_suffix


class Compute(BaseModel):
    """A compute host as the inventory declares it, or as its cloud reports it."""

    model_config = ConfigDict(frozen=True)

    vcpus: int
    ram_mb: int
    cpu_cores: float | None = None  # real CPU time, which on a lab host is far below its vCPUs
    disk_iops: float | None = None
    disk_mbyte_s: float | None = None
    net_mbit_s: float | None = None
    aggregates: tuple[str, ...] = ()
    zone: str | None = None
    cell: str | None = None
    trait_specs: dict[str, str] = {}  # the extra specs without which its exclusive aggregates refuse a flavor
    virt_type: Literal["qemu", "kvm", "lxc"] = "qemu"
    address: str | None = None
    cpu_governor: str | None = None


class Cloud(BaseModel):
    """The playbooks write this as cloud.json. It names the files that hold secrets, and holds none."""

    model_config = ConfigDict(frozen=True)

    name: str
    region: str | None = None  # of a cloud that the kit built
    clouds_yaml: Path
    prometheus_url: str
    loadaware: dict[str, str]  # the [loadaware] options, spelt as in nova.conf
    computes: dict[str, Compute]
    measured_on: Literal["hardware", "kvm", "container", "emulated"]
    # What Nova's own monitor would report. Lab hosts share one kernel, and so one CPU figure.
    cpu_metric: CpuMetric = "machine-wide"
    guest_exporter: Exporter = "debian"
    image: str
    network: str
    keypair: str
    guest_user: str
    guest_key: Path
    versions: dict[str, str]

    # The rest is for clouds that the quick installer did not build.
    prometheus_login: Path | None = None
    probe_first: bool = False  # until then, measured_on and virt_type are not known
    flavor_prefix: str = ""  # of the kit's private flavors, where others use the cloud too
    security_group: str | None = None
    floating_network: str | None = None
    jump: tuple[str, ...] = ()  # an ssh command, whose last word is the host
    generators: dict[str, tuple[str, ...]] = {}  # likewise

    skipped: dict[str, str] = {}  # computes that a campaign must keep off, and why; found when it begins

    @property
    def is_foreign(self) -> bool:
        """Whether others built it, and so decide where the kit's project may go."""
        return bool(self.flavor_prefix)

    def login(self) -> dict[str, str]:
        """The plugin's options prometheus_username and prometheus_password, where they are set."""
        return json.loads(self.prometheus_login.read_bytes()) if self.prometheus_login else {}

    def connect(self) -> Connection:
        config = openstack.config.OpenStackConfig(config_files=[str(self.clouds_yaml)], load_envvars=False)
        return Connection(config=config.get_one(self.name + region_suffix(self.region)))


class Schedulers(Protocol):
    def set_policy(self, policy: str | Definition, options: Mapping[str, str]) -> str:
        """Return, once every scheduler runs the policy, its rendered settings without secrets."""

    def quiet(self) -> AbstractContextManager[None]:
        """Keeps the schedulers' own work off the guests' cores where it can. Ask for no VM inside it."""

    def explanations(self, question: dict[str, Any]) -> list[dict[str, Any]]:
        """One from each scheduler that has a record of the VM."""
