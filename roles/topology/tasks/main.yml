---
- name: Make the aggregates
  openstack.cloud.host_aggregate:
    name: "{{ item.key }}"
    hosts: "{{ item.value.hosts }}"
    metadata: "{{ item.value.metadata | default({}) | nova_strings or omit }}"
  loop: "{{ topology_aggregates | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Read the flavors
  openstack.cloud.compute_flavor_info:
  register: topology_present

# Hints that `profiles learn --apply` wrote stay, unless the inventory states others.
- name: Make the flavors
  openstack.cloud.compute_flavor:
    name: "{{ item.key }}"
    vcpus: "{{ item.value.vcpus }}"
    ram: "{{ item.value.ram_mb }}"
    disk: "{{ item.value.disk_gb }}"
    extra_specs: "{{ topology_present.flavors | hints_of(item.key) | combine(item.value.extra_specs | default({}) | nova_strings) }}"
  loop: "{{ topology_flavors | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Make the guests' network
  openstack.cloud.network:
    name: weighbridge
    shared: true
    provider_network_type: flat
    provider_physical_network: physnet1

# With no gateway and no DHCP, a guest has no route out and takes its address from the config drive.
- name: Make the guests' subnet
  openstack.cloud.subnet:
    name: weighbridge
    network: weighbridge
    cidr: "{{ topology_subnet }}"
    is_dhcp_enabled: false
    disable_gateway_ip: true
    allocation_pools: ["{{ topology_subnet | guest_pool }}"]

- name: Register the guests' key
  openstack.cloud.keypair:
    name: weighbridge
    public_key_file: "{{ topology_public_key_file }}"

- name: Upload the guests' image
  guest_image:
    name: weighbridge
    file: "{{ topology_image_file }}"
