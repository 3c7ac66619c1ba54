"""Boots a VM on every compute, logs in to it and deletes it. Names each host that fails, with the cause."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import openstack
from openstack.connection import Connection
from openstack.exceptions import SDKException

from ...errors import cloud_errors, listing
from ..commands import succeeds

NAME = "weighbridge-probe"  # begins the flavors' names, and is the tag of the VMs


@dataclass
class Probe:
    cloud: Connection
    request: dict
    key_file: Path
    deadline: float

    def answers(self, address: str) -> bool:
        options = (
            "BatchMode=yes",
            "StrictHostKeyChecking=no",
            "UserKnownHostsFile=/dev/null",
            "ConnectTimeout=20",
        )
        ssh = ["ssh", "-F", "/dev/null", "-i", self.key_file, *(f"-o{option}" for option in options)]
        return succeeds("timeout", "60", *ssh, f"root@{address}", "true")

    def problem(self, host: str, specs: dict[str, str]) -> str | None:
        """`specs` are the extra specs that the host's exclusive aggregates ask for."""
        compute = self.cloud.compute
        try:
            flavor = compute.create_flavor(name=f"{NAME}.{host}", vcpus=1, ram=256, disk=1)
            if specs:
                compute.create_flavor_extra_specs(flavor, specs)
            # A forced host skips the filters, so that no policy can refuse a probe.
            server = compute.create_server(
                name=f"probe-{host}", availability_zone=f":{host}", flavor_id=flavor.id, **self.request
            )
            while (server := compute.get_server(server.id)).status != "ACTIVE":
                if server.status == "ERROR":
                    return f"{host}: Nova's fault: {(server.fault or {}).get('message', 'none was recorded')}"
                if time.monotonic() > self.deadline:
                    return f"{host}: the VM is still in {server.status} ({server.task_state})"
                time.sleep(2)
            address = next(iter(server.addresses.values()))[0]["addr"]
            while not self.answers(address):
                if time.monotonic() > self.deadline:
                    console = compute.get_server_console_output(server, length=5)["output"].strip()
                    return f"{host}: the VM does not answer ssh at {address}; its console ends: {console}"
                time.sleep(2)
        except SDKException as error:
            return f"{host}: {error}"
        return None


def remove_probes(cloud: Connection) -> None:
    servers = list(cloud.compute.servers(tags=NAME))
    for server in servers:
        cloud.compute.delete_server(server)
    for server in servers:
        cloud.compute.wait_for_delete(server, interval=1, wait=120)
    for flavor in list(cloud.compute.flavors()):
        if flavor.name.partition(".")[0] == NAME:
            cloud.compute.delete_flavor(flavor)


def boot(computes: dict, image: str, network: str, keypair: str, key_file: Path, timeout: int = 300) -> dict:
    with cloud_errors("The cloud is not ready"):
        remove_probes(cloud := openstack.connect())  # those of a run that was killed
        request = {
            "image_id": cloud.image.find_image(image, ignore_missing=False).id,
            "networks": [{"uuid": cloud.network.find_network(network, ignore_missing=False).id}],
            "key_name": keypair,
            "config_drive": True,
            "tags": [NAME],
        }
    probe = Probe(cloud, request, key_file, time.monotonic() + timeout)
    with ThreadPoolExecutor(len(computes)) as pool:
        specs = (each["trait_specs"] for each in computes.values())
        problems = list(filter(None, pool.map(probe.problem, computes, specs)))
    try:
        remove_probes(cloud)
    except SDKException as error:
        problems.append(f"a probe could not be deleted: {error}")
    if problems:
        raise listing("The cloud is not ready:", problems)
    return {}
