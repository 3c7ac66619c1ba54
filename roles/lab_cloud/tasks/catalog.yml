---
- name: Wait for Keystone
  ansible.builtin.wait_for:
    host: "{{ lab_cloud_keystone }}"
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
    password: "{{ lab_cloud_passwords.service }}"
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
  loop: "{{ lab_cloud_regions[1:] }}"

- name: Give them the shared Keystone
  openstack.cloud.endpoint:
    service: keystone
    endpoint_interface: public
    region: "{{ item }}"
    url: http://{{ lab_cloud_keystone }}:5000/v3
  loop: "{{ lab_cloud_regions[1:] }}"

- name: Register the services
  openstack.cloud.catalog_service:
    name: "{{ item.name }}"
    type: "{{ item.type }}"
  loop: "{{ lab_cloud_catalog }}"

- name: Register the endpoints
  openstack.cloud.endpoint:
    service: "{{ item.1.name }}"
    endpoint_interface: public
    region: "{{ item.0 }}"
    url: http://{{ lab_cloud_testbed.regions[item.0].address }}:{{ item.1.at }}
  loop: "{{ lab_cloud_regions | product(lab_cloud_catalog) }}"
