"""Waits until every compute is mapped to a cell, known to Placement and served by Neutron."""

import time

import openstack
from ansible.module_utils.basic import AnsibleModule
from keystoneauth1.exceptions import ClientException
from openstack.connection import Connection
from openstack.exceptions import SDKException


def absentees(cloud: Connection, hosts: list[str]) -> list[str]:
    present = {
        "nova-compute is not up, or not in a cell": {
            (node.service_details or {})["host"]
            for node in cloud.compute.hypervisors(details=True)
            if node.state == "up"
        },
        "its compute service is disabled": {
            service.host for service in cloud.compute.services() if service.status == "enabled"
        },
        "Placement has no provider for it": {
            provider.name for provider in cloud.placement.resource_providers()
        },
        "Neutron's agent is not alive": {agent.host for agent in cloud.network.agents() if agent.is_alive},
    }
    return [f"{host}: {lack}" for host in hosts for lack, names in present.items() if host not in names]


def main() -> None:
    module = AnsibleModule(
        {
            "hosts": {"type": "list", "elements": "str", "required": True},
            "timeout": {"type": "int", "default": 300},
        },
        supports_check_mode=True,
    )
    deadline = time.monotonic() + module.params["timeout"]
    while True:
        try:
            # A new connection each time: one made before an API is up remembers that it was not.
            missing = absentees(openstack.connect(), module.params["hosts"])
        except (SDKException, ClientException) as error:
            missing = [f"an API does not answer: {error}"]
        if not missing:
            module.exit_json(changed=False)
        if time.monotonic() > deadline:
            module.fail_json(msg="\n- ".join([f"After {module.params['timeout']} s:", *missing]))
        time.sleep(2)


if __name__ == "__main__":
    main()
