---
- name: Make the flat network
  openstack.cloud.network:
    name: weighbridge
    shared: true
    external: "{{ topology_floating | bool or omit }}"
    provider_network_type: flat
    provider_physical_network: physnet1

# Without a gateway a guest has no route out. With no DHCP, it takes its address from the config drive.
- name: Make its subnet
  openstack.cloud.subnet:
    name: weighbridge
    network: weighbridge
    cidr: "{{ topology_subnet }}"
    is_dhcp_enabled: false
    disable_gateway_ip: "{{ omit if topology_gateway else true }}"
    gateway_ip: "{{ topology_gateway or omit }}"
    allocation_pools: ["{{ topology_subnet | weighbridge.lab.guest_pool(*topology_share, within=topology_pool) }}"]

- name: Put a private network behind it
  when: topology_floating | bool
  block:
    - name: Make the private network
      openstack.cloud.network:
        name: weighbridge-private
        shared: true

    - name: Make the private subnet
      openstack.cloud.subnet:
        name: weighbridge-private
        network: weighbridge-private
        cidr: 198.18.0.0/20  # set aside for benchmarks, so no site routes it
        is_dhcp_enabled: false

    - name: Make the router between the two
      openstack.cloud.router:
        name: weighbridge
        network: weighbridge
        interfaces: [weighbridge-private]
