"""What a cloud's own APIs say of the computes that take VMs."""

import openstack
from ansible.module_utils.basic import AnsibleModule
from keystoneauth1.exceptions import ClientException
from openstack.connection import Connection
from openstack.exceptions import SDKException


def computes(cloud: Connection) -> tuple[dict[str, dict], dict[str, str]]:
    found, versions = {}, set()
    for node in cloud.compute.hypervisors(details=True):
        if (node.state, node.status, node.hypervisor_type) != ("up", "enabled", "QEMU"):
            continue
        host = node.service_details["host"]
        offered = {
            each.resource_class: each.total - each.reserved
            for each in cloud.placement.resource_provider_inventories(node.id)
        }
        found[host] = {
            "vcpus": offered.get("VCPU", 0),
            "ram_mb": offered.get("MEMORY_MB", 0),
            "address": node.host_ip,
        }
        number = int(node.hypervisor_version)
        versions.add(f"{number // 10**6}.{number // 1000 % 1000}.{number % 1000}")
    endpoint = cloud.compute.get_endpoint_data()
    api = ".".join(map(str, (endpoint and endpoint.max_microversion) or ()))
    return dict(sorted(found.items())), {"compute API": api, "qemu": ", ".join(sorted(versions))}


def main() -> None:
    module = AnsibleModule(
        {
            "security_group": {"required": True},
            "expected": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    name = module.params["security_group"]
    try:
        cloud = openstack.connect()
        found, versions = computes(cloud)
        aggregates = {
            each.name: {"hosts": each.hosts or [], "metadata": each.metadata}
            for each in cloud.compute.aggregates()
        }
        has_groups = cloud.network.find_extension("security-group") is not None
    except (SDKException, ClientException) as error:
        module.fail_json(msg=f"The cloud cannot be read: {error}")
    if absent := sorted(set(module.params["expected"]) - found.keys()):
        module.fail_json(
            msg=f"Nova does not have {', '.join(absent)} up and enabled. If a host was rebuilt, its record "
            "is stale: delete it with `openstack compute service delete`."
        )
    if not found:
        module.fail_json(msg="Nova has no libvirt compute that is up and enabled.")
    module.exit_json(
        changed=False,
        computes=found,
        aggregates=aggregates,
        versions=versions,
        security_group=name if has_groups else None,
    )


if __name__ == "__main__":
    main()
