---
- name: Run Placement
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: placement
    openstack_service_api: {module: placement.wsgi.api, port: 8778}
    openstack_service_databases: {placement_database: placement}
    openstack_service_logins: [keystone_authtoken]
    openstack_service_schema: [placement-manage db sync]
