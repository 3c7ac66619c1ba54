"""Extra specs and aggregate metadata that Nova refuses, ignores or reads otherwise than they look."""

import difflib
import re
from collections.abc import Iterator
from types import SimpleNamespace

from nova import exception, objects
from nova.api.validation.extra_specs import validators

from nova_loadaware.metadata import Metadata
from weighbridge.topology.declaration import OWN_TRAIT, Finding, Flavor
from weighbridge.topology.eligibility import SCOPE, metadata_key

_SCOPES = sorted({"loadaware", *(scope for scope in validators.NAMESPACES if scope.isidentifier())})
_VALIDATORS = [(re.compile(each.name_regex), each) for each in validators.VALIDATORS.values()]
_NOVAS_SCOPE = re.compile("|".join(re.sub(r"\?P<\w+>", "?:", scope) for scope in validators.NAMESPACES))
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


def _validate(key: str, value: str) -> None:
    """Nova's own search has more patterns than `re` caches, and so compiles them all for each key."""
    if found := next((each for name, each in _VALIDATORS if name.fullmatch(key)), None):
        validators.VALIDATORS.get(key, found).validate(key, value)
    elif ":" in key and _NOVAS_SCOPE.fullmatch(key.partition(":")[0]):
        validators.validate(key, value)


def of_flavor(name: str, flavor: Flavor) -> Iterator[Finding]:
    for key, value in flavor.extra_specs.items():
        if key.startswith(OWN_TRAIT):
            continue
        keys, scope = ("topology_flavors", name, "extra_specs", key), key.partition(":")[0]
        try:
            _validate(key, value)
        except exception.ValidationError as error:
            yield Finding("error", f"Nova refuses it: {error.format_message()}", keys)
            continue
        if metadata_key(key):
            if value.split()[:1] == ["="]:
                yield Finding("warning", f"{value!r} means at least that; == means equal", keys)
        elif _NOT_OFFLINE.match(key):
            yield Finding("warning", "only the live cloud can say which hosts meet this", keys)
        elif scope not in _SCOPES and (close := difflib.get_close_matches(scope, _SCOPES, 1, 0.8)):
            yield Finding("warning", f"Nova ignores the scope {scope}; did you mean {close[0]}?", keys)
        for complaint in _plugin_complaints(objects.Flavor(vcpus=1, memory_mb=1, extra_specs={key: value})):
            yield Finding("warning", f"the plugin leaves this out: {complaint}", keys)


def of_aggregate(name: str, metadata: dict[str, str]) -> Iterator[Finding]:
    for key, value in metadata.items():
        keys = "topology_aggregates", name, "metadata", key
        if key in _IGNORED_METADATA:
            yield Finding("warning", f"{key} {_IGNORED_METADATA[key]}", keys)
        elif key.startswith(SCOPE):
            yield Finding(
                "warning", f"that scope belongs on the flavor; write {key.removeprefix(SCOPE)}", keys
            )
        elif key.startswith("trait:") and not key.startswith(OWN_TRAIT):
            yield Finding("warning", "its hosts need that trait too; `exclusive: true` arranges both", keys)
        aggregate = objects.Aggregate(metadata={key: value})
        for complaint in _plugin_complaints(objects.Flavor(vcpus=1, memory_mb=1), aggregate):
            yield Finding("warning", f"the plugin leaves this out: {complaint}", keys)
