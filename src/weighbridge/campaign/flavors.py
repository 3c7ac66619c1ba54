"""The flavors that a campaign launches: the cloud's, and its own VM types."""

from collections.abc import Iterable, Mapping

from openstack.compute.v2.flavor import Flavor
from openstack.connection import Connection

from weighbridge.campaign.definition import Campaign, VmType
from weighbridge.errors import InputError
from weighbridge.model.names import CAMPAIGN_FLAVORS

CLAIM = f"{CAMPAIGN_FLAVORS}[claim]"  # see claim.py


class Flavors:
    def __init__(self, connection: Connection, prefix: str = "") -> None:
        """`prefix` is that of the inventory's flavors, on a cloud where the kit's flavors are private."""
        self._nova = connection.compute
        self._prefix = prefix
        self.own = CAMPAIGN_FLAVORS + prefix

    def find(self, name: str) -> Flavor:
        """A campaign's own VM type comes before the inventory's flavor, and that before the cloud's."""
        known = {flavor.name: flavor for flavor in self._nova.flavors()}
        if found := known.get(self.own + name) or known.get(self._prefix + name) or known.get(name):
            return found
        raise InputError(f"the cloud has no flavor {name!r}; it has {', '.join(sorted(known))}")

    def extra_specs(self, names: Iterable[str]) -> dict[str, dict[str, str]]:
        return {name: dict(self.find(name).extra_specs) for name in names}

    def make_own(self, types: Mapping[str, VmType], recorded_specs: Mapping[str, Mapping[str, str]]) -> None:
        """`recorded_specs` are those of a run that is being resumed, with the hints that it learned."""
        self.delete_own()
        for name, each in types.items():
            self._make(name, each, recorded_specs.get(name, each.extra_specs))

    def with_specs(self, name: str, specs: Mapping[str, str], copy: str) -> str:
        """The name of a flavor of that size that has these extra specs, and no others."""
        if not any(flavor.name == self.own + copy for flavor in self._nova.flavors()):
            self._make(copy, self.as_type(name), specs)
        return copy

    def as_type(self, name: str) -> VmType:
        like = self.find(name)
        return VmType.model_construct(
            vcpus=like.vcpus,
            ram_mb=like.ram,
            disk_gb=like.disk,
            ephemeral_gb=like.ephemeral or 0,
            swap_mb=int(like.swap or 0),
            extra_specs=like.extra_specs,
        )

    def _make(self, name: str, size: VmType, specs: Mapping[str, str]) -> None:
        flavor = self._nova.create_flavor(
            name=self.own + name,
            vcpus=size.vcpus,
            ram=size.ram_mb,
            disk=size.disk_gb,
            ephemeral=size.ephemeral_gb,
            swap=size.swap_mb,
            is_public=not self._prefix,
        )
        if specs:
            self._nova.create_flavor_extra_specs(flavor, dict(specs))

    def delete_own(self) -> None:
        for flavor in list(self._nova.flavors()):
            if flavor.name.startswith(self.own) and flavor.name != CLAIM:
                self._nova.delete_flavor(flavor)

    def check_quota(self, campaign: Campaign) -> None:
        """Raise InputError unless all of a trial's VMs fit in what the project has left."""
        flavors = [self.find(request.flavor) for request in campaign.requests]
        counted = list(zip(flavors, (request.count for request in campaign.requests), strict=True))
        limits = self._nova.get_limits().absolute
        for what, needed, limit, used in (
            ("VMs", len(campaign.vms), limits.instances, limits.instances_used),
            ("vCPUs", sum(f.vcpus * n for f, n in counted), limits.total_cores, limits.total_cores_used),
            ("MB of RAM", sum(f.ram * n for f, n in counted), limits.total_ram, limits.total_ram_used),
        ):
            if 0 <= limit < used + needed:
                raise InputError(
                    f"a trial needs {needed} {what}, but the project's quota is {limit}, with {used} in use"
                )
