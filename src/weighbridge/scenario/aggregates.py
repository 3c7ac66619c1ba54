"""A scenario's aggregates and extra specs as Nova and the plugin read them. Nova is slow to import."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from nova import objects
from nova.scheduler.filters.aggregate_instance_extra_specs import AggregateInstanceExtraSpecsFilter

from nova_loadaware.scheduling.metadata import Metadata
from weighbridge.scenario.model import DEFAULT_ZONE, About

objects.register_all()


def aggregates_by_host(hosts: pd.DataFrame, about: About) -> list[list[Any]]:
    """As in Nova, a zone other than the default is one too."""
    named = {
        name: objects.Aggregate(name=name, metadata=about.aggregates.get(name, {}))
        for name in set().union(*hosts["aggregates"])
    }
    zones = {
        zone: [objects.Aggregate(name=zone, metadata={"availability_zone": zone})]
        for zone in set(hosts["zone"]) - {DEFAULT_ZONE}
    }
    return [
        [named[name] for name in names] + zones.get(zone, [])
        for names, zone in zip(hosts["aggregates"], hosts["zone"], strict=True)
    ]


class Matcher:
    def __init__(self, hosts: pd.DataFrame, about: About) -> None:
        self._states = [SimpleNamespace(aggregates=each) for each in aggregates_by_host(hosts, about)]
        self._filter = AggregateInstanceExtraSpecsFilter()

    def any_matches(self, request: Mapping[Any, Any], offered: np.ndarray) -> bool:
        """Raises ValueError where the filter does, as for ">= 4" against "fast"."""
        spec = SimpleNamespace(flavor=_flavor(request))
        states = (self._states[row] for row in np.flatnonzero(offered))
        distinct = {tuple(map(id, state.aggregates)): state for state in states}
        return sum(self._filter.host_passes(state, spec) for state in distinct.values()) > 0

    def complaints(self, request: Mapping[Any, Any]) -> list[str]:
        """The plugin's, of its own keys in the flavor and in the aggregates."""
        return Metadata(_flavor(request), self._states).complaints


def _flavor(request: Mapping[Any, Any]) -> Any:
    return objects.Flavor(
        vcpus=request["vcpus"], memory_mb=request["ram_mb"], extra_specs=request["extra_specs"]
    )
