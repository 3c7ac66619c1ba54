"""The kit's own VMs: launching them through Nova, and deleting them and no others."""

import math
import time
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

from openstack import exceptions
from openstack.compute.v2.server import Server

from weighbridge.campaign.flavors import Flavors
from weighbridge.campaign.results import Placement
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.workloads.guest import Guest

TAG = "weighbridge"
_POLL_S = 0.3
_NO_ZONE = "nova"  # recorded for a host in none, though a cloud may call its default zone otherwise
_BUILD_EVENT = "compute__do_build_and_run_instance"


class Fleet:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._connection = cloud.connect()
        self._nova = self._connection.compute
        self.flavors = Flavors(self._connection, cloud.flavor_prefix)

    def check(self) -> None:
        """Raise unless the cloud has the guests' image and network, and every compute."""
        _ = self._common_request
        if short := self.missing_computes():
            raise WeighbridgeError(f"no campaign starts a host short, and {short}: run `up`")

    def missing_computes(self) -> str | None:
        """Those that Nova would place no VM on, in words."""
        states = {
            each.host: (each.state or "in a cell that is down", each.status.lower())
            for each in self._nova.services(binary="nova-compute")
        }
        short = [
            f"{host} is {' and '.join(states.get(host, ['not known']))}"
            for host in self._cloud.computes
            if states.get(host) != ("up", "enabled")
        ]
        return f"in Nova {', '.join(short)}" if short else None

    def least_disk_gb(self) -> int:
        image = self._connection.image.get_image(self._common_request["image_id"])
        return max(1, image.min_disk or 0, math.ceil((image.virtual_size or 0) / 1024**3))

    def launch(self, name: str, flavor: str, *, host: str | None = None, timeout_s: float = 300) -> Placement:
        """Return when the VM is ACTIVE or has a fault. Nova chooses the host, unless a test names one."""
        placement = self.ask(name, flavor, **({"host": host} if host else {}))
        self.wait([placement], timeout_s=timeout_s)
        return placement

    def ask(self, name: str, flavor: str, **more: str) -> Placement:
        """Return at once; wait() fills in the answer."""
        request = self._common_request | {"flavor_id": self.flavors.find(flavor).id} | more
        placement = Placement(name=name, flavor=flavor, requested_at=time.time())
        try:
            placement.id = self._nova.create_server(name=name, **request).id
        except exceptions.HttpException as error:  # over quota, for one
            placement.fault = str(error.details or error)
        return placement

    def wait(self, placements: Iterable[Placement], until: float = math.inf, timeout_s: float = 300) -> None:
        """Return when Nova has answered for all, or else at the time `until`."""
        pending = list(placements)
        while time.time() < until and (pending := [p for p in pending if not self.answered(p, timeout_s)]):
            time.sleep(max(0, min(_POLL_S, until - time.time())))

    def delete(self, placement: Placement) -> None:
        """Return at once."""
        if placement.id:
            self._nova.delete_server(placement.id)

    def answered(self, placement: Placement, timeout_s: float = 300) -> bool:
        """Asks Nova once, if it has not answered yet."""
        if placement.address or placement.fault:
            return True
        assert placement.id
        server = self._nova.get_server(placement.id)
        waited_s = time.time() - placement.requested_at
        if server.status == "BUILD" and waited_s < timeout_s:
            return False
        placement.launch_s = round(waited_s, 1)
        placement.host = server.compute_host
        placement.address = _fixed_address(server)
        if server.status != "ACTIVE":
            stuck = f"in state {server.status} after {placement.launch_s:.0f} s"
            placement.fault = (server.fault or {}).get("message") or stuck
        elif not placement.address:
            placement.fault = "ACTIVE, but without a fixed IPv4 address"
        elif self._cloud.floating_network:
            self._float(placement, self._cloud.floating_network)
        return True

    def _float(self, placement: Placement, network: str) -> None:
        neutron = self._connection.network
        try:
            floating = neutron.create_ip(
                floating_network_id=neutron.find_network(network, ignore_missing=False).id,
                port_id=next(iter(neutron.ports(device_id=placement.id))).id,
                description=TAG,
            )
        except exceptions.SDKException as error:
            placement.fault = f"no floating IP from {network}: {error}"
            return
        placement.fixed_address, placement.address = placement.address, floating.floating_ip_address

    def _release_floating(self, keep: Collection[Placement]) -> None:
        if not self._cloud.floating_network:
            return
        neutron, project = self._connection.network, self._connection.current_project_id
        for floating in list(neutron.ips(project_id=project)):
            is_ours = floating.description == TAG and floating.project_id == project
            if is_ours and floating.floating_ip_address not in {each.address for each in keep}:
                neutron.delete_ip(floating)

    def retries(self, placement: Placement) -> int:
        """How often the VM's build failed, and Nova moved on to another host."""
        assert placement.id
        actions = [each for each in self._nova.server_actions(placement.id) if each.action == "create"]
        events = self._nova.get_server_action(actions[0].request_id, placement.id).events if actions else []
        return max(0, sum(event.event == _BUILD_EVENT for event in events) - 1)

    def clear_failed_builds(self, flavor: str, at_once: int) -> list[Placement]:
        """Start and delete a VM on each compute, and return those that failed.

        BuildFailureWeigher holds a failed build against its host until another one succeeds there.
        """
        hosts, failed = list(self._cloud.computes), []
        for first in range(0, len(hosts), at_once):
            probes = self.probes(hosts[first:][:at_once], flavor)
            self.delete_all()
            failed += [probe for probe in probes if probe.fault]
        return failed

    def probes(self, hosts: Iterable[str], flavor: str) -> list[Placement]:
        """A VM on each host, named after it."""
        probe = self._ask_for if self._cloud.is_foreign else self._force_onto
        probes = [probe(host, flavor) for host in hosts]
        self.wait(probes)
        return probes

    def _ask_for(self, host: str, flavor: str) -> Placement:
        """Through the cloud's filters, so that it lands only where the project may go."""
        zone = self._cloud.computes[host].zone
        where = {"availability_zone": zone} if zone and zone != _NO_ZONE else {}
        return self.ask(host, flavor, host=host, **where)

    def _force_onto(self, host: str, flavor: str) -> Placement:
        """Past the filters, so that no policy refuses it. Placement's traits still count."""
        computes = self._cloud.computes
        if any(compute.trait_specs for compute in computes.values()):
            flavor = self.flavors.with_specs(flavor, computes[host].trait_specs, f"probe.{host}")
        return self.ask(host, flavor, availability_zone=f":{host}")

    def generator(self, number: int) -> tuple[str, ...]:
        """The ssh command of the host that loads the VM of this number; empty for this machine."""
        hosts = list(self._cloud.generators.values())
        return hosts[number % len(hosts)] if hosts else ()

    def guest(self, placement: Placement) -> Guest:
        if placement.fault or not placement.address:
            raise WeighbridgeError(f"Nova did not start it: {placement.fault}")
        cloud = self._cloud
        return Guest(
            placement.address, cloud.guest_user, cloud.guest_key, placement.fixed_address, cloud.jump
        )

    def begin_deleting(self, keep: Collection[Placement] = ()) -> None:
        """delete_all() without its wait."""
        for server in self._ours(keep):
            self._nova.delete_server(server.id)
        self._release_floating(keep)

    def delete_all(self, timeout_s: float = 180, keep: Collection[Placement] = ()) -> int:
        """Delete this project's VMs that bear the kit's tag, wait until they are gone, and count them."""
        deadline = time.monotonic() + timeout_s
        asked: set[str] = set()
        while ours := self._ours(keep):
            for server in ours:
                if server.id not in asked:
                    self._nova.delete_server(server.id)
                    asked.add(server.id)
            if time.monotonic() >= deadline:
                names = ", ".join(f"{server.name} ({server.id})" for server in ours)
                raise WeighbridgeError(f"Nova did not delete {names} within {timeout_s:.0f} s")
            time.sleep(_POLL_S)
        self._release_floating(keep)
        return len(asked)

    def _ours(self, keep: Collection[Placement]) -> list[Server]:
        kept = {each.id for each in keep}
        # Nova ignores a filter that the negotiated microversion lacks, so the tag is checked here too.
        return [each for each in self._nova.servers(tags=TAG) if TAG in each.tags and each.id not in kept]

    @cached_property
    def _common_request(self) -> dict[str, Any]:
        try:
            image = self._connection.image.find_image(self._cloud.image, ignore_missing=False)
            network = self._connection.network.find_network(self._cloud.network, ignore_missing=False)
        except (exceptions.NotFoundException, exceptions.DuplicateResource) as error:
            raise InputError(f"cloud {self._cloud.name}: {error}") from error
        group = self._cloud.security_group
        return ({"security_groups": [{"name": group}]} if group else {}) | {
            "image_id": image.id,
            "networks": [{"uuid": network.id}],
            "key_name": self._cloud.keypair,
            "config_drive": True,
            "tags": [TAG],  # in the request itself, so that no kill leaves an untagged VM
        }


def _fixed_address(server: Server) -> str | None:
    for addresses in (server.addresses or {}).values():
        for address in addresses:
            if address["version"] == 4 and address["OS-EXT-IPS:type"] == "fixed":
                return str(address["addr"])
    return None
