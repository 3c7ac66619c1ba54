"""What goes into the record of a decision: enough to run Nova's weighers on it again."""

from collections.abc import Mapping
from typing import Any

import nova.conf
import numpy as np

from nova_loadaware.scheduling.request import Request, instance_of
from nova_loadaware.scheduling.survey import Survey
from nova_loadaware.state.records import Record

CONF = nova.conf.CONF
POINTS, FIELD = "points.", "field."
# Nova's weighers that a record has the inputs of, and the names of their multipliers.
STOCK_WEIGHERS = {
    "RAMWeigher": "ram_weight_multiplier",
    "CPUWeigher": "cpu_weight_multiplier",
    "DiskWeigher": "disk_weight_multiplier",
    "IoOpsWeigher": "io_ops_weight_multiplier",
    "NumInstancesWeigher": "num_instances_weight_multiplier",
    "HypervisorVersionWeigher": "hypervisor_version_weight_multiplier",
    "BuildFailureWeigher": "build_failure_weight_multiplier",
    "ServerGroupSoftAffinityWeigher": "soft_affinity_weight_multiplier",
    "ServerGroupSoftAntiAffinityWeigher": "soft_anti_affinity_weight_multiplier",
}


def of_refusals(spec: Any, survey: Survey, refusals: Mapping[str, str], shadow: bool) -> Record:
    facts = {
        "time": survey.now,
        "snapshot": survey.snapshot.time,
        "hosts": [host for host, _ in survey.names],
        "leaving": (spec.ignore_hosts or []) if "ignore_hosts" in spec else [],
        "refused": refusals,
        "shadow": shadow,
        "gaps": survey.gaps(),
        "max_placement_results": CONF.scheduler.max_placement_results,
    }
    arrays = {"load": survey.shares.astype(np.float32), "age": survey.ages.astype(np.float32)}
    return Record(instance_of(spec), facts, arrays)


def of_weighing(
    request: Request,
    points: Mapping[str, np.ndarray],
    details: Mapping[str, np.ndarray],
    refusals: Mapping[str, str],
) -> Record:
    record = of_refusals(request.spec, request.survey, refusals, request.shadow)
    nova_options, metadata = CONF.filter_scheduler, request.metadata
    record.facts.update(
        ignore_load=metadata.ignore_load,
        complaints=metadata.complaints,
        soft_policy=request.soft_policy,
        host_subset_size=nova_options.host_subset_size,
        weight_classes=nova_options.weight_classes,
        multipliers={option: nova_options[option] for option in STOCK_WEIGHERS.values()},
        aggregates=metadata.nova_overrides(),
    )
    record.arrays.update({POINTS + name: values for name, values in points.items()}, earlier=request.earlier)
    record.arrays.update({FIELD + name: _compact(values) for name, values in request.fields.items()})
    record.arrays.update({name: values.astype(np.float32) for name, values in details.items()})
    if request.soft_policy:
        record.arrays["group_members"] = request.group_members
    return record


def _compact(values: np.ndarray) -> np.ndarray:
    """Half the size, where that changes no value."""
    return halved if ((halved := values.astype(np.float32)) == values).all() else values
