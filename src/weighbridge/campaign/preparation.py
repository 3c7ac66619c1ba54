"""Checks that a cloud is fit for a campaign, and equips it for one."""

import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from weighbridge.campaign import confinement, readiness
from weighbridge.campaign.definition import Campaign
from weighbridge.campaign.fleet import Fleet
from weighbridge.campaign.telemetry import Telemetry
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, cloud_errors
from weighbridge.workloads.guest import through


def checked(campaign: Campaign, cloud: Cloud, progress: Callable[[str], None]) -> Cloud:
    """The part of the cloud that the campaign uses, once it is known to be fit for it."""
    cloud = confinement.narrowed(cloud, campaign.aggregate)
    _check_zones(campaign, cloud)
    _check_programs(campaign, cloud)
    _check_policies(campaign, cloud)
    with cloud_errors(f"the cloud {cloud.name}"):
        cloud = readiness.prove(cloud, progress) if cloud.probe_first else cloud
    _check_zones(campaign, cloud)  # again, since a zone's computes may all have been skipped
    _check_hosts(campaign, cloud)
    return cloud


@contextmanager
def equipped(
    campaign: Campaign,
    cloud: Cloud,
    progress: Callable[[str], None],
    recorded_specs: dict[str, dict[str, str]],
) -> Iterator[Fleet]:
    """With no VM of an earlier run, and with the campaign's own flavors until it ends."""
    fleet = Fleet(cloud)
    fleet.check()
    if leftovers := fleet.delete_all():
        progress(f"Deleted {leftovers} VMs that an earlier run left")
    with ExitStack() as cleanup:
        cleanup.callback(fleet.flavors.delete_own)
        fleet.flavors.delete_own()  # a killed run's would be copied in place of the cloud's
        types, specs = campaign.vm_types, recorded_specs
        if confinement.is_needed(campaign, cloud):
            types = confinement.vm_types(campaign, fleet.flavors)
            specs = {
                name: confinement.confined(recorded_specs.get(name, each.extra_specs), cloud)
                for name, each in types.items()
            }
            cleanup.enter_context(confinement.marked(cloud))
        fleet.flavors.make_own(types, specs)
        fleet.flavors.check_quota(campaign)
        yield fleet


def clear(cloud: Cloud) -> None:
    """Remove what a campaign that was killed had made."""
    fleet = Fleet(cloud)
    fleet.delete_all()
    fleet.flavors.delete_own()
    confinement.unmark(cloud.connect())


def _check_zones(campaign: Campaign, cloud: Cloud) -> None:
    zones = {compute.zone for compute in cloud.computes.values() if compute.zone}
    for request in campaign.requests:
        if request.zone and request.zone not in zones:
            known = ", ".join(sorted(zones)) or "not known until `up` has run"
            raise InputError(
                f"{request.name}: no compute is in the zone {request.zone!r}; the zones are {known}"
            )


def _check_hosts(campaign: Campaign, cloud: Cloud) -> None:
    for arm in campaign.policies:
        if unknown := sorted(set(arm.hosts.values()) - cloud.computes.keys()):
            raise InputError(
                f"{arm.name}: {unknown[0]!r} is not among the computes {', '.join(cloud.computes)}"
            )


def _check_programs(campaign: Campaign, cloud: Cloud) -> None:
    for name, workload in campaign.workloads.items():
        for command in filter(None, (workload.prepare, workload.outside)):
            program = shlex.split(command)[0]
            if "$" in program:
                continue
            lacking = [host for host, ssh in cloud.generators.items() if not _has(ssh, program)]
            if lacking or not (cloud.generators or shutil.which(program)):
                where = ", ".join(lacking) or "this machine"
                raise InputError(f"workload {name} needs {program}, which is not installed on {where}")


def _has(ssh: Sequence[str], program: str) -> bool:
    return bool(through(ssh, f"command -v {shlex.quote(program)} || true").run(f"ssh to {ssh[-1]}", 60))


def _check_policies(campaign: Campaign, cloud: Cloud) -> None:
    for arm in campaign.policies:
        Telemetry(cloud, arm.options)  # refuses options that clash with the cloud's
        if arm.parsed.needs_cpu_metric and cloud.cpu_metric != "per-host":
            raise InputError(
                f"{arm.policy} needs each host's own CPU metric; that of {cloud.name} is {cloud.cpu_metric}"
            )
