"""Every policy, as Nova's scheduler settings. Imports nothing of Nova's, so that checking a name is quick."""

from dataclasses import dataclass

Value = str | int | float | bool | list[str]

_WITH_FILTER = "+filter"
_STOCK_WEIGHERS = "nova.scheduler.weights.all_weighers"

# The same for every policy, so that a comparison measures weighing and not eligibility.
_FILTERS = (
    "ComputeFilter",
    "ComputeCapabilitiesFilter",
    "ImagePropertiesFilter",
    "ServerGroupAntiAffinityFilter",
    "ServerGroupAffinityFilter",
    "AggregateInstanceExtraSpecsFilter",
)


@dataclass(frozen=True)
class _Weighing:
    weighers: tuple[str, ...] = (_STOCK_WEIGHERS,)
    host_subset_size: int = 1
    cpu_metric: bool = False


_WEIGHINGS = {
    "nova-default": _Weighing(),
    "nova-ram": _Weighing(("nova.scheduler.weights.ram.RAMWeigher",)),
    "nova-subset3": _Weighing(host_subset_size=3),
    "nova-metrics": _Weighing(cpu_metric=True),
    "minmax": _Weighing(
        (
            _STOCK_WEIGHERS,
            "nova_loadaware.weighers.CpuLoadWeigher",
            "nova_loadaware.weighers.RamLoadWeigher",
            "nova_loadaware.weighers.DiskLoadWeigher",
            "nova_loadaware.weighers.NetLoadWeigher",
        )
    ),
    "headroom": _Weighing((_STOCK_WEIGHERS, "nova_loadaware.weighers.HeadroomWeigher")),
}

NAMES = tuple(_WEIGHINGS)


@dataclass(frozen=True)
class Policy:
    """Made by parse()."""

    base: str
    load_filter: bool
    own_filters: tuple[str, ...] = ()  # those that a cloud has enabled already
    own_filter_classes: tuple[str, ...] = ()  # and where it finds them

    @property
    def name(self) -> str:
        return self.base + (_WITH_FILTER if self.load_filter else "")

    @property
    def needs_telemetry(self) -> bool:
        return self.load_filter or any(
            w.startswith("nova_loadaware.") for w in _WEIGHINGS[self.base].weighers
        )

    @property
    def looks_back(self) -> bool:
        """Whether it reads hosts' history and earlier placements, and not just the latest sample."""
        return self.base == "headroom"

    def settings(self) -> dict[str, dict[str, Value]]:
        """Return {section: {option: value}}, to be applied over nova.conf."""
        weighing = _WEIGHINGS[self.base]
        available = ["nova.scheduler.filters.all_filters", *self.own_filter_classes]
        enabled = [*self.own_filters, *_FILTERS]
        if self.load_filter:
            available.append("nova_loadaware.load_filter.LoadFilter")
            enabled.append("LoadFilter")
        sections: dict[str, dict[str, Value]] = {
            "filter_scheduler": {
                "available_filters": list(dict.fromkeys(available)),
                "enabled_filters": list(dict.fromkeys(enabled)),
                "weight_classes": list(weighing.weighers),
                "host_subset_size": weighing.host_subset_size,
            }
        }
        if weighing.cpu_metric:
            # On the same terms as our weighers: it outweighs allocation, and a silent host counts as busy.
            sections["metrics"] = {
                "weight_setting": ["cpu.percent=-1.0"],
                "weight_multiplier": 100.0,
                "required": False,
                "weight_of_unavailable": -100.0,
            }
        return sections


def parse(name: str) -> Policy:
    base = name.removesuffix(_WITH_FILTER)
    if base not in _WEIGHINGS:
        raise ValueError(
            f"unknown policy {name!r}: choose from {', '.join(NAMES)}, each with or without {_WITH_FILTER}"
        )
    return Policy(base, load_filter=base != name)
