---
- name: Start the cache of tokens
  weighbridge.lab.fresh_units:
    names: [memcached]

# In a file, the password stays out of the process list.
- name: Store the admin password for Keystone's bootstrap
  ansible.builtin.copy:
    content: OS_BOOTSTRAP_PASSWORD={{ lab_cloud_passwords.admin }}
    dest: /etc/default/keystone-schema
    mode: "0600"
  no_log: true
  when: lab_cloud_has_keystone

- name: Run Keystone
  ansible.builtin.include_tasks: service.yml
  vars: {lab_cloud_chosen: keystone}
  when: lab_cloud_has_keystone

- name: Make the folders for Neutron's ML2 file and the scheduler's policy
  ansible.builtin.file:
    path: "{{ item }}"
    state: directory
    mode: "0755"
  loop: [/etc/neutron/plugins/ml2, /etc/nova/nova-scheduler.conf.d]

- name: Write the ML2 file, without which Neutron's API does not load
  ansible.builtin.copy:
    content: "# The ML2 settings are in neutron.conf.\n"
    dest: /etc/neutron/plugins/ml2/ml2_conf.ini
    mode: "0644"

- name: Run the services that Nova needs
  ansible.builtin.include_tasks: service.yml
  loop: [neutron, placement, glance]
  loop_control:
    loop_var: lab_cloud_chosen

- name: Register the services of every region
  ansible.builtin.include_tasks:
    file: catalog.yml
    apply:
      delegate_to: localhost
      environment: "{{ lab_cloud_region.environment }}"
      vars: {ansible_python_interpreter: "{{ lab_cloud_testbed.api_python }}"}
  when: lab_cloud_has_keystone

- name: Run Nova
  ansible.builtin.include_tasks: service.yml
  vars: {lab_cloud_chosen: nova}
