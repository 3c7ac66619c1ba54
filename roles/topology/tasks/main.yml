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
    name: "{{ topology_flavor_prefix }}{{ item.key }}"
    is_public: "{{ not topology_flavor_prefix }}"
    vcpus: "{{ item.value.vcpus }}"
    ram: "{{ item.value.ram_mb }}"
    disk: "{{ item.value.disk_gb }}"
    extra_specs: >-
      {{ topology_present.flavors | hints_of(topology_flavor_prefix ~ item.key)
         | combine(item.value.extra_specs | default({}) | nova_strings) }}
  loop: "{{ topology_flavors | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Make the guests' network
  openstack.cloud.network:
    name: weighbridge
    shared: true
    provider_network_type: flat
    provider_physical_network: physnet1
  when: topology_subnet | length > 0

# Without a gateway a guest has no route out. With no DHCP, it takes its address from the config drive.
- name: Make the guests' subnet
  openstack.cloud.subnet:
    name: weighbridge
    network: weighbridge
    cidr: "{{ topology_subnet }}"
    is_dhcp_enabled: false
    disable_gateway_ip: "{{ omit if topology_gateway else true }}"
    gateway_ip: "{{ topology_gateway or omit }}"
    allocation_pools: ["{{ topology_pool or topology_subnet | guest_pool }}"]
  when: topology_subnet | length > 0

- name: Register the guests' key
  openstack.cloud.keypair:
    name: weighbridge
    public_key_file: "{{ topology_public_key_file }}"

- name: Upload the guests' image
  guest_image:
    name: "{{ topology_image_name }}"
    file: "{{ topology_image_file }}"
