"""Every policy, as Nova's scheduler settings. Imports nothing of Nova's, so that checking a name is quick."""

from collections.abc import Iterable
from dataclasses import dataclass, field

Value = str | int | float | bool | list[str]

WITH_FILTER, WITH_REBALANCER = "+filter", "+rebalance"
_OURS = "nova_loadaware."
_STOCK_WEIGHERS = "nova.scheduler.weights.all_weighers"
_METRICS_WEIGHER = "nova.scheduler.weights.metrics.MetricsWeigher"
_LOAD_FILTER = f"{_OURS}load_filter.LoadFilter"
_HEADROOM = f"{_OURS}weighers.HeadroomWeigher"
_BY_LOAD = f"{_OURS}weighers."
_SECTION = "filter_scheduler"


@dataclass(frozen=True)
class Own:
    """A cloud's own [filter_scheduler] options, which a policy starts from. The defaults are Nova's."""

    enabled_filters: tuple[str, ...] = (
        "ComputeFilter",
        "ComputeCapabilitiesFilter",
        "ImagePropertiesFilter",
        "ServerGroupAntiAffinityFilter",
        "ServerGroupAffinityFilter",
    )
    available_filters: tuple[str, ...] = ("nova.scheduler.filters.all_filters",)
    weight_classes: tuple[str, ...] = (_STOCK_WEIGHERS,)
    host_subset_size: int = 1


# A cloud that the kit builds matches flavors to aggregates by their metadata.
KIT_CLOUD = Own((*Own().enabled_filters, "AggregateInstanceExtraSpecsFilter"))


@dataclass(frozen=True)
class _Weighing:
    added: tuple[str, ...] = ()
    instead: tuple[str, ...] = ()  # of the cloud's own weighers
    host_subset_size: int | None = 1  # None keeps the cloud's
    cpu_metric: bool = False


_WEIGHINGS = {
    "nova-default": _Weighing(host_subset_size=None),
    "nova-ram": _Weighing(instead=("nova.scheduler.weights.ram.RAMWeigher",)),
    "nova-subset3": _Weighing(host_subset_size=3),
    "nova-metrics": _Weighing(cpu_metric=True),
    "nova-share": _Weighing((f"{_OURS}share.AllocatedShareWeigher",)),
    "minmax": _Weighing(tuple(f"{_BY_LOAD}{each}LoadWeigher" for each in ("Cpu", "Ram", "Disk", "Net"))),
    "headroom": _Weighing((_HEADROOM,)),
}

NAMES = tuple(_WEIGHINGS)
CHOICES = f"choose from {', '.join(NAMES)}, each with or without {WITH_FILTER} and {WITH_REBALANCER}"


@dataclass(frozen=True)
class Definition:
    """A user's policy: one of NAMES, with additions. It holds plain values, so that it travels as JSON."""

    name: str
    extends: str = "nova-default"
    weighers: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)  # classes, or the names of Nova's own
    nova: dict[str, dict[str, str]] = field(default_factory=dict)  # by section, spelt as in nova.conf
    options: dict[str, str] = field(default_factory=dict)  # [loadaware], likewise
    package: str = field(default="", repr=False)  # a zip of the user's classes, in base 64

    def listed(self, option: str) -> list[str]:
        return self.nova.get(_SECTION, {}).get(option, "").replace(",", " ").split()

    @property
    def filter_names(self) -> list[str]:
        return [each.rpartition(".")[2] for each in (*self.listed("enabled_filters"), *self.filters)]

    @property
    def classes(self) -> list[str]:
        """The dotted names that it has Nova import."""
        named = *self.listed("available_filters"), *self.filters, *self.listed("weight_classes")
        return [each for each in (*named, *self.weighers) if "." in each]


def split(name: str) -> tuple[str, str]:
    """A policy's bare name, and what is added to it: either, both or none of +filter and +rebalance."""
    for added in (WITH_FILTER + WITH_REBALANCER, WITH_REBALANCER + WITH_FILTER, WITH_FILTER, WITH_REBALANCER):
        if name.endswith(added):
            return name.removesuffix(added), added
    return name, ""


def _once(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Policy:
    """Made by parse()."""

    definition: Definition
    own: Own = KIT_CLOUD
    shadow: bool = False  # then nothing is set but the plugin's classes, which only watch

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def load_filter(self) -> bool:
        return WITH_FILTER in self.definition.extends or "LoadFilter" in self.definition.filter_names

    @property
    def rebalances(self) -> bool:
        """Whether running VMs are moved too."""
        return WITH_REBALANCER in self.definition.extends

    @property
    def needs_telemetry(self) -> bool:
        return self.load_filter or any(each.startswith(_BY_LOAD) for each in self._weighers)

    @property
    def needs_cpu_metric(self) -> bool:
        """Whether it reads what nova-compute's own monitor reports."""
        return bool(self.settings().get("metrics", {}).get("weight_setting"))

    @property
    def looks_back(self) -> bool:
        """Whether it reads hosts' history and earlier placements, and not just the latest sample."""
        return _HEADROOM in self._weighers

    @property
    def needs_own(self) -> bool:
        """Whether a guess at the cloud's own settings could change eligibility, or break shadow mode."""
        return self.load_filter or self.shadow or self._weighing.cpu_metric

    @property
    def _base(self) -> _Weighing:
        return _WEIGHINGS[split(self.definition.extends)[0]]

    @property
    def _weighing(self) -> _Weighing:
        return _Weighing(host_subset_size=None) if self.shadow else self._base

    @property
    def _stated(self) -> Definition:
        return Definition(self.name) if self.shadow else self.definition

    @property
    def _weighers(self) -> list[str]:
        """Those that go by load come last, since they read the others' total."""
        own = [each for each in self.own.weight_classes if not each.startswith(_OURS)]
        listed = self.definition.listed("weight_classes") or self._base.instead or own
        asked = _once([*listed, *self.definition.weighers, *self._base.added])
        by_load = [each for each in asked if each.startswith(_BY_LOAD)]
        others = own if self.shadow else [each for each in asked if each not in by_load]
        if self._weighing.cpu_metric and not {_STOCK_WEIGHERS, _METRICS_WEIGHER} & set(others):
            others.append(_METRICS_WEIGHER)
        return others + by_load

    def changes(self) -> dict[str, dict[str, Value]]:
        """settings() without what stays the cloud's own, so that later edits of its nova.conf still count."""
        sections = self.settings()
        options = sections[_SECTION]
        for name in ("available_filters", "enabled_filters", "weight_classes"):
            if options[name] == list(getattr(self.own, name)):
                del options[name]
        if self._weighing.host_subset_size is None and not self._stated.listed("host_subset_size"):
            del options["host_subset_size"]
        return sections

    def settings(self) -> dict[str, dict[str, Value]]:
        """Return {section: {option: value}}, to be applied over nova.conf. No filter is ever taken away."""
        weighing, own, stated = self._weighing, self.own, self._stated
        sections: dict[str, dict[str, Value]] = {_SECTION: {}}
        if weighing.cpu_metric:
            # On the same terms as our weighers: it outweighs allocation, and a silent host counts as busy.
            sections["metrics"] = {
                "weight_setting": ["cpu.percent=-1.0"],
                "weight_multiplier": 100.0,
                "required": False,
                "weight_of_unavailable": -100.0,
            }
        for section, options in stated.nova.items():
            sections.setdefault(section, {}).update(options)
        available = [*own.available_filters, *stated.listed("available_filters")]
        available += (each for each in stated.filters if "." in each)
        enabled = [*own.enabled_filters, *stated.filter_names]
        if self.load_filter and "LoadFilter" not in own.enabled_filters:
            available.append(_LOAD_FILTER)
            enabled.append("LoadFilter")
        [subset] = stated.listed("host_subset_size") or [""]
        sections[_SECTION] |= {
            "available_filters": _once(available),
            "enabled_filters": _once(enabled),
            "weight_classes": self._weighers,
            "host_subset_size": int(subset or weighing.host_subset_size or own.host_subset_size),
        }
        return sections


def parse(policy: str | Definition, own: Own = KIT_CLOUD) -> Policy:
    """The policy on a cloud with those settings."""
    definition = Definition(policy, policy) if isinstance(policy, str) else policy
    if split(definition.extends)[0] not in _WEIGHINGS:
        raise ValueError(f"unknown policy {definition.extends!r}: {CHOICES}")
    parsed = Policy(definition, own)
    if parsed._base.cpu_metric and "MetricsFilter" in own.enabled_filters:
        raise ValueError(
            f"{parsed.name} sets [metrics] weight_setting, by which this cloud's MetricsFilter refuses hosts"
        )
    return parsed
