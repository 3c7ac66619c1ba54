---
- name: Make what is declared
  ansible.builtin.import_tasks: divisions.yml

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
    allocation_pools: ["{{ topology_subnet | weighbridge.lab.guest_pool(*topology_share, within=topology_pool) }}"]
  when: topology_subnet | length > 0

- name: Register the guests' key
  openstack.cloud.keypair:
    name: weighbridge
    public_key_file: "{{ topology_public_key_file }}"

- name: Upload the guests' image
  weighbridge.lab.guest_image:
    name: "{{ topology_image_name }}"
    file: "{{ topology_image_file }}"
