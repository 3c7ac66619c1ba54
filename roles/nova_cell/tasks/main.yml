---
# It has no way to the API's database, so a cell that fails takes nothing else with it.
- name: Run the cell's conductor
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: nova
    openstack_service_daemons: {nova-conductor: nova-conductor}
    openstack_service_databases: {database: nova}
    openstack_service_logins: [placement, neutron]
    openstack_service_messaging: true
    openstack_service_queue: "{{ nova_cell_address }}"
    openstack_service_schema: [nova-manage db sync --local_cell]
    openstack_service_settings:
      DEFAULT: {my_ip: "{{ nova_cell_address }}", state_path: /var/lib/nova}
      conductor: {workers: 1}
