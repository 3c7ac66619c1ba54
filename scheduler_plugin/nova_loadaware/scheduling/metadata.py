"""What flavors and aggregates say to the plugin. A value that cannot be used is explained and left out."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from nova.scheduler import utils

from nova_loadaware.arithmetic.loads import RESOURCES
from nova_loadaware.hints import HINTS, MOST, PREFIX, Vm

_LIMITS = tuple(f"{resource}_limit" for resource in RESOURCES)
_MULTIPLIERS = tuple(f"{name}_weight_multiplier" for name in (*RESOURCES, "headroom"))
_OVERHEAD = 1.5  # the hypervisor's own threads and memory count towards what a VM uses
_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), 1.0) | dict.fromkeys(("false", "no", "off", "0", ""), 0.0)


def _value(name: str, text: str, switches: Sequence[str], numbers: Sequence[str]) -> float:
    if name in switches:
        if (state := _SWITCH.get(text.strip().lower())) is None:
            raise ValueError("is neither on (true, yes, on, 1) nor off (false, no, off, 0, nothing)")
        return state
    if name not in numbers:
        raise ValueError(f"is not one of {', '.join([*numbers, *switches])}")
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if name in _LIMITS and not 0 <= number <= 1:
        raise ValueError("is not a number from 0 to 1")
    if not 0 <= number < math.inf:
        raise ValueError("is not a number from 0 up")
    return number


def _parse(
    pairs: Mapping[str, str],
    switches: Sequence[str],
    numbers: Sequence[str],
    complaints: list[str],
    owner: Any,
) -> dict[str, float]:
    values = {}
    for key, text in pairs.items():
        if key.startswith(PREFIX):
            name = key.removeprefix(PREFIX)
            try:
                values[name] = _value(name, text or "", switches, numbers)
            except ValueError as error:
                complaints.append(f"{_setting(key, text, owner)} {error}")
    return values


def _setting(key: str, text: str, owner: Any) -> str:
    called = f" {owner.name!r}" if "name" in owner else ""
    return f"{key}={text!r} of {owner.obj_name().lower()}{called}"


def in_shadow(aggregates: Sequence[Any]) -> bool:
    return any(_parse(each.metadata, ("shadow",), (), [], each).get("shadow") for each in aggregates)


class Metadata:
    """For one request and its candidates."""

    def __init__(self, flavor: Any, hosts: Sequence[Any]) -> None:
        self.complaints: list[str] = []
        specs = flavor.extra_specs if "extra_specs" in flavor else {}
        stated = _parse(specs, ("ignore_load", "stay"), HINTS, self.complaints, flavor)
        self._bound_hints(stated, flavor)
        self.ignore_load = bool(stated.get("ignore_load"))
        self.vm = Vm(flavor.vcpus, flavor.memory_mb, *map(stated.get, HINTS))

        self._hosts = hosts
        self._aggregates = {id(aggregate): aggregate for host in hosts for aggregate in host.aggregates}
        self._by_aggregate = {
            key: values
            for key, each in self._aggregates.items()
            if (
                values := _parse(
                    each.metadata, ("shadow", "live"), _LIMITS + _MULTIPLIERS, self.complaints, each
                )
            )
        }
        self.shadow = any(values.get("shadow") for values in self._by_aggregate.values())

    def _bound_hints(self, stated: dict[str, float], flavor: Any) -> None:
        sizes = {"cpu_cores": flavor.vcpus, "ram_mb": flavor.memory_mb}
        for hint in [hint for hint in HINTS if hint in stated]:
            most = _OVERHEAD * sizes[hint] if hint in sizes else MOST[hint]
            if stated[hint] > most:
                setting = _setting(PREFIX + hint, flavor.extra_specs[PREFIX + hint], flavor)
                instead = f", so {sizes[hint]} counts instead" if hint in sizes else ""
                self.complaints.append(f"{setting} is more than such a VM can use{instead}: check its unit")
                if hint in sizes:
                    stated[hint] = sizes[hint]
                else:
                    del stated[hint]

    def by_host(self, option: str, default: float) -> np.ndarray:
        """Each host's value of one of our options. As in Nova, the lowest among its aggregates counts."""
        stated = {key: values[option] for key, values in self._by_aggregate.items() if option in values}
        if not stated:
            return np.full(len(self._hosts), default)
        return np.array(
            [
                min([stated[key] for key in map(id, h.aggregates) if key in stated] or [default])
                for h in self._hosts
            ]
        )

    def nova_by_host(self, option: str, default: float) -> np.ndarray:
        """Each host's value of one of Nova's multipliers."""
        return np.array([utils.get_weight_multiplier(host, option, default) for host in self._hosts])

    def nova_overrides(self) -> list[tuple[dict[str, str], list[int]]]:
        """For each aggregate that sets multipliers of Nova's: those keys, and which hosts are in it."""
        overrides: dict[int, tuple[dict[str, str], list[int]]] = {}
        for key, aggregate in self._aggregates.items():
            names = [n for n in aggregate.metadata if n.endswith("_multiplier") and not n.startswith(PREFIX)]
            if names:
                overrides[key] = {name: aggregate.metadata[name] for name in names}, []
        for row, host in enumerate(self._hosts if overrides else ()):
            for key in overrides.keys() & map(id, host.aggregates):
                overrides[key][1].append(row)
        return list(overrides.values())
