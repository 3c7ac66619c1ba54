"""The weigher of `nova-share`: a control that reads no load."""

from typing import Any

from nova.scheduler import weights


class AllocatedShareWeigher(weights.BaseHostWeigher):
    """Prefers the host with the smallest share of its vCPUs allocated, once it has the new VM.

    Nova's own weighers count what is free, so they fill a large host first until it has as little left as a
    small one. They still decide between hosts with the same share.
    """

    def weight_multiplier(self, host_state: Any) -> float:
        return 100.0

    def _weigh_object(self, host_state: Any, weight_properties: Any) -> float:
        allocatable = host_state.vcpus_total * host_state.cpu_allocation_ratio
        wanted = host_state.vcpus_used + weight_properties.flavor.vcpus
        return -wanted / allocatable if allocatable else -1.0  # a host may have pinned CPUs only
