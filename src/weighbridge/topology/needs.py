"""What a campaign needs besides hosts, as far as the inventory and this machine tell."""

import shlex
import shutil
from collections.abc import Iterator, Mapping

from weighbridge.campaign.definition import Campaign
from weighbridge.model.findings import Finding
from weighbridge.model.testbed import Testbed
from weighbridge.nova_rules import Flavor
from weighbridge.topology.variables import role_default

_INSTALLED_WITH_A_LAB = ("sysbench", "iperf3")


def programs(campaign: Campaign, testbed: Testbed | None) -> Iterator[Finding]:
    """With no inventory, as on the default lab."""
    if testbed and testbed.generators:
        return
    provided = _INSTALLED_WITH_A_LAB if not testbed or testbed.on_lab else ()
    for name, workload in campaign.workloads.items():
        commands = filter(None, (workload.prepare, workload.outside))
        for program in dict.fromkeys(shlex.split(command)[0] for command in commands):
            if "$" not in program and program not in provided and not shutil.which(program):
                yield Finding("warning", f"workload {name} needs {program}, which this machine lacks")


def of_cloud(campaign: Campaign, flavors: Mapping[str, Flavor], testbed: Testbed) -> Iterator[Finding]:
    if campaign.region and testbed.kind == "existing":
        yield Finding("error", "on an existing cloud, the entry in clouds.yaml chooses it", ("region",))
    if testbed.on_lab or testbed.declared.testbed_cpu_metric != "per-host":
        lack = "a lab's is machine-wide" if testbed.on_lab else "testbed_cpu_metric is not per-host"
        for arm in campaign.policies:
            if arm.parsed.needs_cpu_metric:
                cause = f"{arm.policy} needs each host's own CPU metric, and {lack}"
                yield Finding("error", cause, ("policies",))
    if testbed.kind != "quick":
        yield from _quota(campaign, flavors, testbed)


def _quota(campaign: Campaign, flavors: Mapping[str, Flavor], testbed: Testbed) -> Iterator[Finding]:
    quota = testbed.declared.project_quota or role_default("project_quota")
    known = [flavors[request.flavor] for request in campaign.vms.values() if request.flavor in flavors]
    needed = {
        "instances": len(campaign.vms),
        "cores": sum(each.vcpus for each in known),
        "ram": sum(each.ram_mb for each in known),
    }
    for key, amount in needed.items():
        limit = str(quota.get(key))
        if limit.isdecimal() and amount > int(limit):
            yield Finding("error", f"a trial needs {amount} of project_quota's {key}, which is {limit}")
