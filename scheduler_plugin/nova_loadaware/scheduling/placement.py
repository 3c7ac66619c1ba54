"""Reads allocations from Placement, with the login in nova.conf's [placement]."""

from functools import cached_property
from typing import Any

import nova.utils

from nova_loadaware.hints import Vm

_HEADERS = {"Accept": "application/json", "OpenStack-API-Version": "placement 1.22"}  # forbids traits
_TIMEOUT_S = 10
LEASE = "10adaa4e-0000-4000-8000-000000000001"  # a provider that is the rebalancer's lease, and no host


class Placement:
    """For one thread. It connects at the first call, so that no socket crosses Nova's fork."""

    @cached_property
    def _adapter(self) -> Any:
        adapter = nova.utils.get_ksa_adapter("placement")
        adapter.session.timeout = adapter.session.timeout or _TIMEOUT_S
        return adapter

    def _get(self, path: str) -> dict[str, Any]:
        return self._adapter.get(path, headers=dict(_HEADERS), raise_exc=True, log=False).json()

    def generations(self) -> dict[str, int]:
        providers = self._get("/resource_providers")["resource_providers"]
        hosts = (each for each in providers if not each["parent_provider_uuid"] and each["uuid"] != LEASE)
        return {each["uuid"]: each["generation"] for each in hosts}

    def nodes(self) -> list[str]:
        """The hypervisors that are enabled, and have room for a VM."""
        found = self._get("/resource_providers?resources=MEMORY_MB:1&required=!COMPUTE_STATUS_DISABLED")
        return [each["name"] for each in found["resource_providers"]]

    def consumers(self, provider: str) -> dict[str, Vm]:
        vms = {}
        for consumer, held in self._get(f"/resource_providers/{provider}/allocations")["allocations"].items():
            resources = held["resources"]
            if vcpus := resources.get("VCPU", 0) + resources.get("PCPU", 0):
                vm = Vm(vcpus, resources.get("MEMORY_MB", 0))
                vms[consumer] = vm if "VCPU" in resources else vm.pinned()
        return vms

    def reserved(self, provider: str) -> tuple[float, float]:
        inventories = self._get(f"/resource_providers/{provider}/inventories")["inventories"]
        vcpus, ram = (inventories.get(kind, {}).get("reserved", 0) for kind in ("VCPU", "MEMORY_MB"))
        return vcpus, ram
