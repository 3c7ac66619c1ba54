"""Which of a scenario's filters replay can run."""

from collections.abc import Sequence
from dataclasses import replace

from nova_loadaware.policies import KIT_CLOUD, Definition
from weighbridge.scenario.cells import suggestion

EXTRA_SPECS = "AggregateInstanceExtraSpecsFilter"
FLAVOR_NAMES = "AggregateTypeAffinityFilter"
_RUNNABLE = (
    *KIT_CLOUD.enabled_filters,
    FLAVOR_NAMES,
    "AggregateImagePropertiesIsolation",
    "AllHostsFilter",
    "DifferentHostFilter",
    "JsonFilter",
    "NUMATopologyFilter",
    "PciPassthroughFilter",
    "SameHostFilter",
    "SimpleCIDRAffinityFilter",
)
_BY_IMAGE = "image_props_weight_multiplier"
_BEYOND_POLICIES = {
    "AggregateMultiTenancyIsolation": "a scenario has no projects",
    "MetricsFilter": "a scenario does not hold the computes' metrics",
}
# With Nova's defaults in place of what they lack, these would refuse VMs that the cloud took.
_LACKING = {
    **_BEYOND_POLICIES,
    "AvailabilityZoneFilter": "replay's Placement keeps VMs to their zones already",
    "LoadFilter": "it belongs to a policy, such as headroom+filter",
    **dict.fromkeys(
        (
            "AggregateIoOpsFilter",
            "AggregateNumInstancesFilter",
            "IoOpsFilter",
            "IsolatedHostsFilter",
            "NumInstancesFilter",
        ),
        "a scenario does not hold its options from nova.conf",
    ),
}


def runnable(stated: Sequence[str] | None) -> tuple[str, ...]:
    """A scenario that states none has those of a cloud that the kit builds."""
    if stated is None:
        return KIT_CLOUD.enabled_filters
    return tuple(name for name in dict.fromkeys(stated) if name in _RUNNABLE)


def within_reach(policy: Definition) -> Definition:
    """Without what would refuse VMs, or ask Nova's database, for what a scenario lacks."""
    enabled = ",".join(name for name in policy.listed("enabled_filters") if name not in _BEYOND_POLICIES)
    section = {**policy.nova.get("filter_scheduler", {}), "enabled_filters": enabled}
    section.pop(_BY_IMAGE, None)
    kept = [name for name in policy.filters if name not in _BEYOND_POLICIES]
    return replace(policy, filters=kept, nova=policy.nova | {"filter_scheduler": section})


def remarks(policy: Definition, stated: Sequence[str] | None) -> list[str]:
    """On the filters that a policy asks for."""
    said = [
        f"replay leaves out the filter {name}, since {why}"
        for name, why in _BEYOND_POLICIES.items()
        if name in policy.filter_names
    ]
    if float(policy.nova.get("filter_scheduler", {}).get(_BY_IMAGE, 0)):
        said.append(f"replay leaves out {_BY_IMAGE}, since a scenario has no images")
    more = [name for name in within_reach(policy).listed("enabled_filters") if name not in runnable(stated)]
    if more:
        said.append(f"its enabled_filters add {', '.join(more)} to the scenario's, which bind it alone")
    return said


def left_out(stated: Sequence[str] | None) -> list[str]:
    """Why, for each of the others."""
    known = [*_RUNNABLE, *_LACKING]  # all alike, since nearly all end in "Filter"
    return [
        f"replay leaves out the filter {name}, since "
        + _LACKING.get(name, f"Nova has none of that name{suggestion(name, known, likeness=0.9)}")
        for name in dict.fromkeys(stated or ())
        if name not in _RUNNABLE
    ]
