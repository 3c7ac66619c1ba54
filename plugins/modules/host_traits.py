"""Gives each compute the kit's traits that it should have in Placement, and no others of the kit's."""

import openstack
from ansible.module_utils.basic import AnsibleModule
from keystoneauth1.exceptions import ClientException
from openstack.connection import Connection
from openstack.exceptions import SDKException, raise_from_response

OWN = "CUSTOM_WEIGHBRIDGE_"


def call(cloud: Connection, method: str, address: str, body: dict | None = None) -> dict:
    raise_from_response(answer := cloud.placement.request(address, method, json=body, microversion="1.18"))
    return answer.json() if answer.content else {}


def read(cloud: Connection) -> dict[str, set[str]]:
    """By provider. There are few traits, and may be many hosts."""
    held: dict[str, set[str]] = {}
    for trait in call(cloud, "GET", f"/traits?name=startswith:{OWN}")["traits"]:
        for provider in call(cloud, "GET", f"/resource_providers?required={trait}")["resource_providers"]:
            held.setdefault(provider["uuid"], set()).add(trait)
    return held


def give(cloud: Connection, provider: str, traits: set[str]) -> None:
    for trait in traits:
        call(cloud, "PUT", f"/traits/{trait}")
    body = call(cloud, "GET", address := f"/resource_providers/{provider}/traits")
    body["traits"] = sorted(traits | {each for each in body["traits"] if not each.startswith(OWN)})
    call(cloud, "PUT", address, body)


def main() -> None:
    module = AnsibleModule({"traits": {"type": "dict", "required": True}}, supports_check_mode=True)
    steps = []
    try:
        held = read(cloud := openstack.connect())
        for node in cloud.compute.hypervisors(details=True):
            host = node.service_details["host"]
            if (wanted := set(module.params["traits"].get(host, ()))) != held.get(node.id, set()):
                steps.append(f"host {host}: set the kit's traits to {', '.join(sorted(wanted)) or 'none'}")
                if not module.check_mode:
                    give(cloud, node.id, wanted)
    except (SDKException, ClientException) as error:
        module.fail_json(msg=f"{steps[-1] if steps else 'The cloud cannot be read'}: {error}")
    module.exit_json(changed=bool(steps), plan={"steps": sorted(steps)}, diff={"prepared": "\n".join(steps)})


if __name__ == "__main__":
    main()
