"""What the layers up to Policy hand to a campaign, however the cloud was built."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Protocol

import openstack.config
from openstack.connection import Connection
from pydantic import BaseModel, ConfigDict

from weighbridge.workloads.unixbench import Archive


class Compute(BaseModel):
    """A compute host as the inventory declares it."""

    model_config = ConfigDict(frozen=True)

    vcpus: int
    ram_mb: int
    cpu_cores: float  # real CPU time, which on a lab host is far below its vCPUs
    disk_iops: float
    disk_mbyte_s: float
    net_mbit_s: float
    aggregates: tuple[str, ...] = ()
    virt_type: Literal["qemu", "kvm"] = "qemu"


class Cloud(BaseModel):
    """The playbooks write this as cloud.json. It names the files that hold secrets, and holds none."""

    model_config = ConfigDict(frozen=True)

    name: str
    clouds_yaml: Path
    prometheus_url: str
    loadaware: dict[str, str]  # the [loadaware] options, spelt as in nova.conf
    computes: dict[str, Compute]
    measured_on: Literal["emulated", "hardware"]
    # What Nova's own monitor would report. Lab hosts share one kernel, and so one CPU figure.
    cpu_metric: Literal["per-host", "machine-wide", "missing"] = "machine-wide"
    guest_exporter: Literal["kolla", "debian"] = "debian"
    image: str
    network: str
    keypair: str
    guest_user: str
    guest_key: Path
    versions: dict[str, str]

    def connect(self) -> Connection:
        config = openstack.config.OpenStackConfig(config_files=[str(self.clouds_yaml)], load_envvars=False)
        return Connection(config=config.get_one(self.name))


class Testbed(Protocol):
    def set_policy(self, policy: str, options: Mapping[str, str]) -> str:
        """Return, once every scheduler runs the policy, its rendered settings without secrets."""

    def install_unixbench(self, archive: Archive, addresses: Sequence[str]) -> None: ...
