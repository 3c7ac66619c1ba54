"""Extra specs and aggregate metadata that Nova refuses, ignores or reads otherwise than they look."""

import difflib
import re
from collections.abc import Iterator
from types import SimpleNamespace

from nova import objects

from nova_loadaware.scheduling.metadata import Metadata
from weighbridge import nova_rules
from weighbridge.model.findings import Finding
from weighbridge.model.names import EXCLUSIVE_KEYS, SCOPE, ZONE
from weighbridge.nova_rules import Flavor
from weighbridge.topology.eligibility import metadata_key

_SCOPES = sorted({"loadaware", *(scope for scope in nova_rules.NAMESPACES if scope.isidentifier())})
_NOT_OFFLINE = re.compile(r"(trait|resources)[\w-]*:|capabilities:|pci_passthrough:|accel:")
_PLACEMENT = "is ignored on an aggregate: set it on the computes, or in Placement"
_IGNORED_METADATA = {
    **dict.fromkeys(("cpu_allocation_ratio", "ram_allocation_ratio", "disk_allocation_ratio"), _PLACEMENT),
    "max_instances_per_host": "needs AggregateNumInstancesFilter, which no policy enables",
    "max_io_ops_per_host": "needs AggregateIoOpsFilter, which no policy enables",
    "instance_type": "needs AggregateTypeAffinityFilter, which no policy enables",
    "filter_tenant_id": "needs [scheduler] limit_tenants_to_placement_aggregate, which is off by default",
}


def _plugin_complaints(flavor: objects.Flavor, *aggregates: objects.Aggregate) -> list[str]:
    return Metadata(flavor, [SimpleNamespace(aggregates=aggregates)]).complaints


def of_flavor(where: tuple[str, str], name: str, flavor: Flavor) -> Iterator[Finding]:
    """`name` is the one that Nova is given."""
    if cause := nova_rules.flavor_refusal(name, flavor):
        yield Finding("error", f"Nova refuses it: {cause}", where)
        return
    yield from (found := list(_of_specs(where, flavor)))
    if all(each.level == "warning" for each in found):
        try:
            nova_rules.resources(flavor)
        except ValueError as error:
            yield Finding("error", f"it could never boot: {error}", where)


def _of_specs(where: tuple[str, str], flavor: Flavor) -> Iterator[Finding]:
    for key, value in flavor.extra_specs.items():
        if key.startswith(EXCLUSIVE_KEYS):
            continue
        keys, scope = (*where, "extra_specs", key), key.partition(":")[0]
        if cause := nova_rules.spec_refusal(key, value):
            yield Finding("error", f"Nova refuses it: {cause}", keys)
            continue
        if metadata_key(key):
            if value.split()[:1] == ["="]:
                yield Finding("warning", f"{value!r} means at least that; == means equal", keys)
        elif _NOT_OFFLINE.match(key):
            yield Finding("warning", "only the live cloud can say which hosts meet this", keys)
        elif scope not in _SCOPES and (close := difflib.get_close_matches(scope, _SCOPES, 1, 0.8)):
            yield Finding("warning", f"Nova ignores the scope {scope}; did you mean {close[0]}?", keys)
        alone = flavor.model_copy(update={"extra_specs": {key: value}})
        for complaint in _plugin_complaints(alone.for_nova()):
            yield Finding("warning", f"the plugin says: {complaint}", keys)


def of_aggregate(where: tuple[str, str], metadata: dict[str, str]) -> Iterator[Finding]:
    if cause := nova_rules.aggregate_refusal(where[1], metadata.get(ZONE)):
        yield Finding("error", f"Nova refuses it: {cause}", where)
    for key, value in metadata.items():
        keys = *where, "metadata", key
        if cause := nova_rules.metadata_refusal(key, value):
            yield Finding("error", f"Nova refuses it: {cause}", keys)
        elif key in _IGNORED_METADATA:
            yield Finding("warning", f"{key} {_IGNORED_METADATA[key]}", keys)
        elif key.startswith(SCOPE):
            yield Finding(
                "warning", f"that scope belongs on the flavor; write {key.removeprefix(SCOPE)}", keys
            )
        elif key.startswith("trait:") and not key.startswith(EXCLUSIVE_KEYS):
            yield Finding("warning", "its hosts need that trait too; `exclusive: true` arranges both", keys)
        aggregate = objects.Aggregate(metadata={key: value})
        for complaint in _plugin_complaints(objects.Flavor(vcpus=1, memory_mb=1), aggregate):
            yield Finding("warning", f"the plugin says: {complaint}", keys)
