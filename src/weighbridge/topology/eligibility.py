"""Which hosts can take a flavor when they are empty, by Nova's own filter."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

from nova import objects
from nova.scheduler.filters.aggregate_instance_extra_specs import AggregateInstanceExtraSpecsFilter

from weighbridge import nova_rules
from weighbridge.model.names import SCOPE
from weighbridge.model.testbed import Testbed
from weighbridge.nova_rules import Flavor

_SIZES = {"vcpus": ("VCPU", "PCPU"), "ram_mb": ("MEMORY_MB",), "disk_gb": ("DISK_GB",)}


def metadata_key(spec: str) -> str | None:
    """What the filter looks up for an extra spec. It takes any key without a scope as its own."""
    return spec.removeprefix(SCOPE) if spec.startswith(SCOPE) or ":" not in spec else None


@dataclass(frozen=True)
class Requirement:
    keys: tuple[str, ...]  # within the flavor
    text: str
    met_by: frozenset[str]
    open_for: frozenset[str] = frozenset()  # hosts whose missing facts would decide
    breaks_filter: bool = False


@dataclass(frozen=True)
class Fit:
    requirements: list[Requirement]
    boots: bool = True

    @property
    def hosts(self) -> frozenset[str]:
        return frozenset.intersection(*(each.met_by for each in self.requirements))

    @property
    def possible_hosts(self) -> frozenset[str]:
        return frozenset.intersection(*(each.met_by | each.open_for for each in self.requirements))


class Eligibility:
    """The filter wants every spec to match, so each is put to it alone, and the one that fails has a name."""

    def __init__(self, testbed: Testbed) -> None:
        self._facts, self._aggregates = testbed.facts, testbed.topology.aggregates
        self._filter = AggregateInstanceExtraSpecsFilter()
        self._size, self._spec = cache(self._size_requirement), cache(self._spec_requirement)
        self._admission = cache(self._admission_requirement)

    def fit(self, flavor: Flavor) -> Fit:
        try:
            asked = nova_rules.resources(flavor)
        except ValueError:
            return Fit([Requirement((), "", frozenset())], boots=False)
        sizes = [self._size(key, sum(asked.get(each, 0) for each in _SIZES[key])) for key in _SIZES]
        specs = [self._spec(*spec) for spec in flavor.extra_specs.items() if metadata_key(spec[0])]
        required = (key for key, value in flavor.extra_specs.items() if value == "required")
        return Fit([*sizes, *specs, self._admission(frozenset(required))])

    def _admission_requirement(self, traits: frozenset[str]) -> Requirement:
        """Nova's isolation is a query of its database, so it is written out here."""
        closed = {
            name: aggregate.hosts
            for name, aggregate in self._aggregates.items()
            for key, value in (aggregate.metadata or {}).items()
            if key.startswith("trait:") and value == "required" and key not in traits
        }
        text = f"not asking for all the metadata of the exclusive {', '.join(closed)}"
        return Requirement((), text, frozenset(self._facts).difference(*closed.values()))

    def _size_requirement(self, key: str, wanted: int) -> Requirement:
        # Placement's max_unit is a host's total, whatever the allocation ratio.
        hosts = self._facts
        enough = frozenset(host for host in hosts if hosts[host].get(key, 0) >= wanted)
        return Requirement(
            (key,), f"{key}={wanted}", enough, frozenset(h for h in hosts if key not in hosts[h])
        )

    def _spec_requirement(self, spec: str, wanted: str) -> Requirement:
        request = objects.RequestSpec(flavor=objects.Flavor(extra_specs={spec: wanted}))
        keys, text = ("extra_specs", spec), f"{spec}={wanted}"
        met: set[str] = set()
        undecided: set[str] = set()
        try:
            for state, hosts, perhaps in self._holders(metadata_key(spec) or ""):
                if self._filter.host_passes(state, request):
                    met |= hosts
                    undecided |= perhaps
        except (ValueError, IndexError):
            return Requirement(keys, text, frozenset(), breaks_filter=True)
        return Requirement(keys, text, frozenset(met), frozenset(undecided - met))

    def _holders(self, key: str) -> Iterator[tuple[SimpleNamespace, set[str], set[str]]]:
        """A host passes if any of its aggregates does, so one HostState stands for all with one value."""
        by_value: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for aggregate in self._aggregates.values():
            if key in (metadata := aggregate.metadata or {}) and (aggregate.hosts or aggregate.undecided):
                by_value[metadata[key]][0].update(aggregate.hosts)
                by_value[metadata[key]][1].update(aggregate.undecided)
        for value, (hosts, undecided) in by_value.items():
            yield SimpleNamespace(aggregates=[objects.Aggregate(metadata={key: value})]), hosts, undecided
