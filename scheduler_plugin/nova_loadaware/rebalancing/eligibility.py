"""Where a running VM may go: the scheduler's own checks, with the cloud's filters, and no claim."""

import contextlib
import copy
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nova import exception, objects
from nova.scheduler import request_filter, utils
from nova.scheduler.client import report
from nova.scheduler.host_manager import HostManager

from nova_loadaware.hints import must_stay
from nova_loadaware.rebalancing.view import CloudError, Host

_HOSTS_AT_ONCE = 20  # each costs a query for its VMs


def first_allowed(manager: HostManager, cell: Any, uuid: str, targets: Sequence[Host]) -> Host | None:
    """`cell` is a request context that targets the VM's."""
    try:
        if not (spec := _request(cell, uuid)):
            return None
        request_filter.process_reqspec(cell, spec)
    except (exception.NotFound, exception.RequestFilterFailed, exception.UnsupportedPolicyException):
        return None  # it has just been deleted, or Nova itself could not move it
    resources = utils.resources_from_request_spec(cell, spec, manager, enable_pinning_translate=True)
    allocations, *_ = report.report_client_singleton().get_allocation_candidates(cell, resources) or [None]
    if allocations is None:
        raise CloudError(f"Placement gave no answer on which hosts have room for {uuid}")
    offers = defaultdict(list)
    for allocation in allocations:
        for provider in allocation["allocations"]:
            offers[provider].append(allocation)
    offered = [each for each in targets if each.uuid in offers]
    for first in range(0, len(offered), _HOSTS_AT_ONCE):
        some = offered[first : first + _HOSTS_AT_ONCE]
        states = list(manager.get_host_states_by_uuids(cell, [each.uuid for each in some], spec))
        for state in states:
            state.allocation_candidates = copy.deepcopy(offers[state.uuid])
        if passed := {state.uuid for state in manager.get_filtered_hosts(states, spec) or ()}:
            return next(each for each in some if each.uuid in passed)
    return None


def _request(cell: Any, uuid: str) -> Any:
    """As the conductor would put it to the scheduler; None for a VM that must stay."""
    more = ["metadata", "flavor", "info_cache", "pci_requests", "resources"]
    instance = objects.Instance.get_by_uuid(cell, uuid, expected_attrs=more)
    extra_specs = [instance.flavor.extra_specs]  # as they were at its boot
    with contextlib.suppress(exception.FlavorNotFound):
        extra_specs.append(objects.Flavor.get_by_flavor_id(cell, instance.flavor.flavorid).extra_specs)
    has_devices = (instance.pci_requests and instance.pci_requests.requests) or instance.resources
    if instance.locked or has_devices or must_stay(instance.metadata, *extra_specs):
        return None
    spec = objects.RequestSpec.get_by_instance_uuid(cell, uuid)
    # No filter keeps a soft group's wish, and a move must not undo it.
    if spec.instance_group and spec.instance_group.policy.startswith("soft"):
        return None
    spec.reset_forced_destinations()
    spec.requested_destination, spec.ignore_hosts, spec.num_instances = None, [instance.host], 1
    utils.setup_instance_group(cell, spec)
    spec.ensure_project_and_user_id(instance)
    spec.ensure_network_information(instance)
    return spec
