"""A live cloud's zones, aggregates and flavors, as an inventory's variables."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml
from openstack.compute.v2.aggregate import Aggregate
from openstack.compute.v2.flavor import Flavor

from weighbridge.model.layout import Place
from weighbridge.model.names import CAMPAIGN_FLAVORS, EXCLUSIVE_KEYS, ZONE


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Ansible would evaluate Jinja in a value."""
        is_template = re.search(r"\{[{%#]", data)
        return self.represent_scalar("!unsafe", data, "'") if is_template else super().represent_str(data)


_Dumper.add_representer(str, _Dumper.represent_str)


def _beyond_its_size(flavor: Flavor) -> dict[str, Any]:
    optional = {"ephemeral_gb": flavor.ephemeral, "swap_mb": flavor.swap, "description": flavor.description}
    stated = {key: value for key, value in optional.items() if value}
    return stated if flavor.is_public else stated | {"is_public": False}


def _declared(keys: Mapping[str, str] | None) -> dict[str, str]:
    """Without those that `exclusive` stands for."""
    return {key: value for key, value in (keys or {}).items() if not key.startswith(EXCLUSIVE_KEYS)}


def export(
    aggregates: Iterable[Aggregate], flavors: Iterable[Flavor], places: Mapping[str, Place] | None = None
) -> tuple[str, list[str]]:
    """The YAML, and what had to be left out of it. Aggregates of one name in several regions become one."""
    document: dict[str, dict[str, Any]] = {}
    for host, place in (places or {}).items():
        for kind, name in sorted(vars(place).items() - vars(Place()).items(), reverse=True):
            document.setdefault(f"topology_{kind}s", {}).setdefault(name, {"hosts": []})["hosts"].append(host)
    document |= {"topology_zones": {}, "topology_aggregates": {}, "topology_flavors": {}}
    for aggregate in sorted(aggregates, key=lambda each: each.name):
        metadata = _declared(aggregate.metadata)
        kind = "zones" if metadata == {ZONE: aggregate.name} else "aggregates"
        entry = document[f"topology_{kind}"].setdefault(aggregate.name, {"hosts": []})
        entry["hosts"] = sorted([*entry["hosts"], *(aggregate.hosts or [])])
        if metadata and kind == "aggregates":
            entry["metadata"] = metadata
            if metadata != aggregate.metadata:
                entry["exclusive"] = True
    left_out = []
    for flavor in sorted(flavors, key=lambda each: each.name):
        if flavor.name.startswith(CAMPAIGN_FLAVORS):
            continue
        if not flavor.is_public:
            left_out.append(f"flavor {flavor.name}: the projects that may use it")
        size = {"vcpus": flavor.vcpus, "ram_mb": flavor.ram, "disk_gb": flavor.disk}
        specs = {"extra_specs": own} if (own := _declared(flavor.extra_specs)) else {}
        document["topology_flavors"].setdefault(flavor.name, size | _beyond_its_size(flavor) | specs)
    return yaml.dump(
        document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, explicit_start=True
    ), left_out
