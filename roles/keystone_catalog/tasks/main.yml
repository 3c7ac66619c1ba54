---
- name: Wait for Keystone
  ansible.builtin.wait_for:
    host: "{{ keystone_catalog_address }}"
    port: 5000
    timeout: 300
    msg: Keystone did not start. `journalctl -u 'keystone-*' -u mariadb` on the controller says why.

- name: Make the services' project
  openstack.cloud.project:
    name: service
    domain: default

- name: Make the services' account
  openstack.cloud.identity_user:
    name: service
    domain: default
    password: "{{ keystone_catalog_service_password }}"
    update_password: on_create

- name: Give the services' account its roles
  openstack.cloud.role_assignment:
    user: service
    project: service
    role: "{{ item }}"
  loop: [admin, service]

- name: Register the further regions
  openstack.cloud.resource:
    service: identity
    type: region
    attributes: {id: "{{ item }}"}
  loop: "{{ keystone_catalog_regions | list }}"

- name: Give them the shared Keystone
  openstack.cloud.endpoint:
    service: keystone
    endpoint_interface: public
    region: "{{ item }}"
    url: http://{{ keystone_catalog_address }}:5000/v3
  loop: "{{ keystone_catalog_regions | list }}"

- name: Register the services
  openstack.cloud.catalog_service:
    name: "{{ item.name }}"
    type: "{{ item.type }}"
  loop: "{{ keystone_catalog_services }}"

- name: Register the endpoints
  openstack.cloud.endpoint:
    service: "{{ item.1.name }}"
    endpoint_interface: public
    region: "{{ item.0.key }}"
    url: http://{{ item.0.value }}:{{ item.1.at }}
  loop: "{{ {'RegionOne': keystone_catalog_address} | combine(keystone_catalog_regions) | dict2items | product(keystone_catalog_services) }}"
