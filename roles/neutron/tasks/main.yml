---
- name: Make the folder for the ML2 file
  ansible.builtin.file:
    path: /etc/neutron/plugins/ml2
    state: directory
    mode: "0755"

- name: Write the ML2 file, without which Neutron's API does not load
  ansible.builtin.copy:
    content: "# The ML2 settings are in neutron.conf.\n"
    dest: /etc/neutron/plugins/ml2/ml2_conf.ini
    mode: "0644"

- name: Run Neutron
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: neutron
    openstack_service_api: {module: neutron.wsgi.api, port: 9696}
    openstack_service_daemons:
      neutron-rpc-server: neutron-rpc-server --config-file /etc/neutron/neutron.conf
    openstack_service_databases: {database: neutron}
    openstack_service_logins: [keystone_authtoken, nova]
    openstack_service_messaging: true
    openstack_service_shipped_files: [api-paste.ini]
    openstack_service_schema: [neutron-db-manage --config-file /etc/neutron/neutron.conf upgrade heads]
    openstack_service_settings:
      DEFAULT: {core_plugin: ml2, service_plugins: "", rpc_workers: 1, rpc_state_report_workers: 0}
      ml2: {type_drivers: "flat,vlan", tenant_network_types: "", mechanism_drivers: openvswitch}
      ml2_type_flat: {flat_networks: physnet1}
      ml2_type_vlan: {network_vlan_ranges: physnet1}
      securitygroup: {enable_security_group: false}
      quotas: {quota_port: -1}
