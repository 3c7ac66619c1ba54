"""One pass of Nova's weight handler, read once into plain values."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from nova_loadaware.arithmetic.roster import key
from nova_loadaware.guests import Lessons
from nova_loadaware.hints import Vm
from nova_loadaware.options import Settings
from nova_loadaware.scheduling.metadata import Metadata
from nova_loadaware.scheduling.survey import Survey

# The numbers in a HostState that headroom or one of Nova's weighers reads.
FIELDS = (
    "vcpus_total",
    "vcpus_used",
    "cpu_allocation_ratio",
    "total_usable_ram_mb",
    "free_ram_mb",
    "ram_allocation_ratio",
    "free_disk_mb",
    "num_io_ops",
    "num_instances",
    "failed_builds",
    "hypervisor_version",
)
SOFT_POLICIES = {"soft-affinity": 1, "soft-anti-affinity": -1}


def instance_of(spec: Any) -> str:
    return spec.instance_uuid if spec is not None and "instance_uuid" in spec else "unknown"


def _field(holder: Any, name: str) -> Any:
    return getattr(holder, name) if holder is not None and name in holder else None


class Request:
    def __init__(
        self,
        spec: Any,
        candidates: Sequence[Any],
        survey: Survey,
        settings: Settings,
        lessons: Lessons | None,
    ) -> None:
        self.spec, self.survey, self.lessons = spec, survey, lessons
        self.instance = instance_of(spec)
        self.hosts: Sequence[Any] = survey.hosts
        self.metadata = Metadata(spec.flavor, self.hosts)
        stated = self.metadata.vm
        self.vm = self.stated = stated if settings.use_hints else Vm(stated.vcpus, stated.ram)
        names = _field(spec.flavor, "name"), _field(spec, "project_id"), _field(_field(spec, "image"), "id")
        self.kind = tuple(map(key, names))
        if lessons and settings.learn_hints and None in self.stated:
            learned = lessons.kinds.hints(self.kind, np.array(stated[:2]))
            self.vm = Vm(
                *stated[:2],
                *(each if own is None else own for own, each in zip(self.stated[2:], learned, strict=True)),
            )
        # What the weighers that are listed before ours gave.
        self.earlier = np.fromiter(map(attrgetter("weight"), candidates), float, len(candidates))
        # In shadow mode, a VM that Nova would put into a live aggregate goes to the best host of those.
        live = self.metadata.by_host("live", 0) > 0
        is_live = settings.shadow and not self.metadata.shadow and live[self.earlier.argmax()]
        self.shadow = bool(settings.shadow or self.metadata.shadow) and not is_live
        self.may_win = live if is_live else 1
        group = spec.instance_group if "instance_group" in spec else None
        self.soft_policy: str | None = group.policy if group and group.policy in SOFT_POLICIES else None

    @property
    def booking(self) -> Vm:
        """The VM as later requests should count it."""
        vm = self.vm.pinned() if self.survey.needs.pinned else self.vm
        return vm.on_huge_pages() if self.survey.needs.huge_pages else vm

    @cached_property
    def fields(self) -> dict[str, np.ndarray]:
        values = itertools.chain.from_iterable(map(attrgetter(*FIELDS), self.hosts))
        table = np.fromiter(values, float, len(self.hosts) * len(FIELDS)).reshape(-1, len(FIELDS))
        return dict(zip(FIELDS, table.T, strict=True))

    @cached_property
    def group_members(self) -> np.ndarray:
        members = set(self.spec.instance_group.members)
        return np.array([len(members.intersection(host.instances)) for host in self.hosts], float)
