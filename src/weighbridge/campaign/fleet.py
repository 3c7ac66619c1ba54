"""The kit's own VMs: launching them through Nova, and deleting them and no others."""

import time
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from openstack import exceptions
from openstack.compute.v2.server import Server

from weighbridge.campaign.results import Placement
from weighbridge.cloud import Cloud
from weighbridge.errors import InputError, WeighbridgeError
from weighbridge.workloads.guest import Guest

TAG = "weighbridge"
_POLL_S = 1.0


class Fleet:
    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._connection = cloud.connect()
        self._nova = self._connection.compute

    def check(self, flavors: Iterable[str]) -> None:
        """Raise InputError unless the cloud has these flavors, and the image and the network."""
        for flavor in flavors:
            self._request(flavor)

    def launch(self, name: str, flavor: str, *, host: str | None = None, timeout_s: float = 300) -> Placement:
        """Return when the VM is ACTIVE or has a fault. Nova chooses the host, unless a test names one."""
        request = self._request(flavor) | ({"host": host} if host else {})
        placement = Placement(name=name, flavor=flavor, requested_at=time.time())
        started = time.monotonic()
        try:
            placement.id = self._nova.create_server(name=name, **request).id
        except exceptions.HttpException as error:  # over quota, for one
            placement.fault = str(error.details or error)
            return placement
        while (server := self._nova.get_server(placement.id)).status == "BUILD":
            if time.monotonic() - started >= timeout_s:
                break
            time.sleep(_POLL_S)
        placement.launch_s = round(time.monotonic() - started, 1)
        placement.host = server.compute_host
        placement.address = _fixed_address(server)
        if server.status != "ACTIVE":
            stuck = f"in state {server.status} after {placement.launch_s:.0f} s"
            placement.fault = (server.fault or {}).get("message") or stuck
        elif not placement.address:
            placement.fault = "ACTIVE, but without a fixed IPv4 address"
        return placement

    def guest(self, placement: Placement) -> Guest:
        if placement.fault or not placement.address:
            raise WeighbridgeError(f"Nova did not start it: {placement.fault}")
        return Guest(placement.address, self._cloud.guest_user, self._cloud.guest_key)

    def delete_all(self, timeout_s: float = 180) -> int:
        """Delete this project's VMs that bear the kit's tag, wait until they are gone, and count them."""
        deadline = time.monotonic() + timeout_s
        asked: set[str] = set()
        # Nova ignores a filter that the negotiated microversion lacks, so the tag is checked here too.
        while ours := [server for server in self._nova.servers(tags=TAG) if TAG in server.tags]:
            for server in ours:
                if server.id not in asked:
                    self._nova.delete_server(server.id)
                    asked.add(server.id)
            if time.monotonic() >= deadline:
                names = ", ".join(f"{server.name} ({server.id})" for server in ours)
                raise WeighbridgeError(f"Nova did not delete {names} within {timeout_s:.0f} s")
            time.sleep(_POLL_S)
        return len(asked)

    def _request(self, flavor: str) -> dict[str, Any]:
        flavors = {known.name: known.id for known in self._nova.flavors()}
        if flavor not in flavors:
            raise InputError(f"the cloud has no flavor {flavor!r}; it has {', '.join(sorted(flavors))}")
        return self._common_request | {"flavor_id": flavors[flavor]}

    @cached_property
    def _common_request(self) -> dict[str, Any]:
        try:
            image = self._connection.image.find_image(self._cloud.image, ignore_missing=False)
            network = self._connection.network.find_network(self._cloud.network, ignore_missing=False)
        except (exceptions.NotFoundException, exceptions.DuplicateResource) as error:
            raise InputError(f"cloud {self._cloud.name}: {error}") from error
        return {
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
