---
- name: Run Placement
  ansible.builtin.include_role:
    name: openstack_service
  vars:
    openstack_service_name: placement
    # nova-scheduler connects before it forks, so its workers would share a connection that stayed open.
    openstack_service_api: {module: placement.wsgi.api, port: 8778, keep_alive_s: 0}
    openstack_service_databases: {placement_database: placement}
    openstack_service_logins: [keystone_authtoken]
    openstack_service_schema: [placement-manage db sync]
