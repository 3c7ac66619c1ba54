"""Boots a VM on every compute, logs in to it and deletes it. Names each host that fails, with the cause."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import openstack
from ansible.module_utils.basic import AnsibleModule
from openstack.connection import Connection
from openstack.exceptions import SDKException

NAME = "weighbridge-probe"  # begins the flavors' names, and is the tag of the VMs


@dataclass
class Probe:
    cloud: Connection
    request: dict
    key_file: str
    deadline: float
    trait_specs: dict[str, dict[str, str]]  # by host, the extra specs that its exclusive aggregates ask for

    def answers(self, address: str) -> bool:
        options = (
            "BatchMode=yes",
            "StrictHostKeyChecking=no",
            "UserKnownHostsFile=/dev/null",
            "ConnectTimeout=20",
        )
        ssh = ["ssh", "-F", "/dev/null", "-i", self.key_file, *(f"-o{option}" for option in options)]
        return (
            subprocess.run(["timeout", "60", *ssh, f"root@{address}", "true"], capture_output=True).returncode
            == 0
        )

    def problem(self, host: str) -> str | None:
        compute = self.cloud.compute
        try:
            flavor = compute.create_flavor(name=f"{NAME}.{host}", vcpus=1, ram=256, disk=1)
            if specs := self.trait_specs.get(host):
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


def main() -> None:
    module = AnsibleModule(
        {
            "hosts": {"type": "list", "elements": "str", "required": True},
            **{key: {"required": True} for key in ("image", "network", "keypair")},
            "key_file": {"type": "path", "required": True},
            "trait_specs": {"type": "dict", "default": {}},
            "timeout": {"type": "int", "default": 300},
        }
    )
    params, cloud = module.params, openstack.connect()
    remove_probes(cloud)  # those of a run that was killed
    request = {
        "image_id": cloud.image.find_image(params["image"], ignore_missing=False).id,
        "networks": [{"uuid": cloud.network.find_network(params["network"], ignore_missing=False).id}],
        "key_name": params["keypair"],
        "config_drive": True,
        "tags": [NAME],
    }
    probe = Probe(
        cloud, request, params["key_file"], time.monotonic() + params["timeout"], params["trait_specs"]
    )
    with ThreadPoolExecutor(len(params["hosts"])) as pool:
        problems = list(filter(None, pool.map(probe.problem, params["hosts"])))
    try:
        remove_probes(cloud)
    except SDKException as error:
        problems.append(f"a probe could not be deleted: {error}")
    if problems:
        module.fail_json(msg="\n- ".join(["The cloud is not ready:", *problems]))
    module.exit_json(changed=False)


if __name__ == "__main__":
    main()
