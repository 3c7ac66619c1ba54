"""What run.json and trial.json hold. Times are seconds since 1970."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt

from weighbridge.campaign.definition import Arm, Campaign
from weighbridge.campaign.json_files import Time
from weighbridge.workloads.definition import Resource
from weighbridge.workloads.parsers import Measurement
from weighbridge.workloads.unixbench import Recorded, Score

RESOURCES: dict[Resource, str] = {"cpu": "CPU", "ram": "RAM", "disk": "disk", "net": "network"}

# By host, the share of each resource's capacity that is in use; None where telemetry does not say.
Load = dict[str, dict[Resource, float | None]]

# The kind of guest. `hardware` is KVM on real machines, and `kvm` is KVM on a lab's hosts.
MeasuredOn = Literal["hardware", "kvm", "container", "emulated"]
VirtType = Literal["qemu", "kvm", "lxc"]


class Host(BaseModel):
    vcpus: int
    ram_mb: int
    cpu_cores: float | None
    disk_iops: float | None
    disk_mbyte_s: float | None
    net_mbit_s: float | None
    aggregates: tuple[str, ...] = ()
    zone: str | None = None
    cell: str | None = None
    virt_type: VirtType = "qemu"
    cpu_governor: str | None = None


class Run(BaseModel):
    format: Literal[1] = 1
    started_at: Time
    campaign: Campaign
    cloud: str
    region: str | None = None
    measured_on: MeasuredOn
    hosts: dict[str, Host]
    versions: dict[str, str]
    flavors: dict[str, dict[str, str]] = {}  # their extra specs, hints included
    unixbench: Recorded | None = None


class Placement(BaseModel):
    """Nova's answer to one request: a host and an address, or a fault."""

    name: str
    flavor: str
    requested_at: Time
    launch_s: float = 0  # below 0 if the clock was set back meanwhile
    id: str | None = None
    host: str | None = None
    address: str | None = None  # at which it is reached
    fixed_address: str | None = None  # its own, where that is a floating IP
    fault: str | None = None
    retries: int = 0  # builds that failed on some host before this answer
    load_before: Load = {}
    load_weighed: Load = {}  # of the candidates, from the scheduler's own record; for a trial's last VM
    shared: bool = False  # of the repetition's background, which the baseline placed before this trial


class Machine(BaseModel):
    """The machine that made the load, during the measurement."""

    cores: int
    busy: float
    stolen: float  # the share that its own hypervisor withheld
    others: dict[str, float]  # cores, by program, that were neither the kit's nor a lab's


class Trial(BaseModel):
    number: NonNegativeInt
    repetition: int
    policy: str  # the arm's name
    status: Literal["complete", "failed", "interrupted"] = "interrupted"
    error: str | None = None
    telemetry_missing: bool = False
    warnings: list[str] = []
    started_at: Time
    ended_at: Time | None = None
    measured_from: Time | None = None
    measured_until: Time | None = None
    scheduler_settings: str = ""
    plugin_options: dict[str, str] = {}  # those that are not at their default
    placements: list[Placement] = []
    measurements: dict[str, Measurement] = {}  # by VM
    unixbench: dict[str, list[Score]] = {}  # likewise
    neighbours: dict[str, Measurement] = {}  # what each got done in the measured window, if it says
    phases_s: dict[str, float] = {}  # where the trial's time went
    machine: Machine | None = None

    @property
    def own_placements(self) -> list[Placement]:
        """Those that were made under its policy."""
        return [each for each in self.placements if not each.shared]

    def work_of(self, vm: str) -> Measurement | None:
        """Of a measured VM or a neighbour."""
        return self.measurements.get(vm) or self.neighbours.get(vm)

    def was_placed_blind(self, arm: Arm) -> bool:
        """Whether its policy needed load that was unknown when a VM was placed.

        A later gap does not count: overload may cause one, and dropping such trials would flatter a policy.
        """
        if not (self.telemetry_missing and arm.parsed.needs_telemetry):
            return False
        is_unexplained = not (self.own_placements and self.warnings)  # nothing shows that the gap came later
        return is_unexplained or any(
            not each.load_before or has_gaps(each.load_before) or has_gaps(each.load_weighed)
            for each in self.own_placements
        )


def has_gaps(load: Load) -> bool:
    """A cloud that measures, say, no host's network is still ranked evenly, by CPU and the rest."""
    unknown = {each: [shares.get(each) is None for shares in load.values()] for each in RESOURCES}
    return any(any(hosts) and (each == "cpu" or not all(hosts)) for each, hosts in unknown.items())
