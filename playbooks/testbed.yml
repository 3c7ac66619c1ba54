---
- name: Lab hosts
  hosts: localhost
  roles:
    - role: lab_inventory
      lab_inventory_name: "{{ testbed_name }}"
      lab_inventory_format: "{{ weighbridge_format | default(1) }}"
      lab_inventory_controllers: "{{ groups.controllers | default([]) }}"
      lab_inventory_computes: "{{ compute_capacities }}"
      lab_inventory_aggregates: "{{ topology_aggregates | default({}) }}"
      lab_inventory_flavors: "{{ topology_flavors | default({}) }}"
    - role: lab_machine
      lab_machine_state_dir: "{{ lab.state_dir }}"
      lab_machine_cache_dir: "{{ lab.cache_dir }}"
    - role: lab_images
      lab_images_dir: "{{ lab.cache_dir }}/images"
      lab_images_lab_name: "{{ testbed_name }}"
    - role: lab_hosts
      lab_hosts_lab: "{{ lab }}"
      lab_hosts_rootfs: "{{ lab_images_built.host }}/root"
      lab_hosts_addresses: "{{ dict(groups.lab_hosts | zip(groups.lab_hosts | map('extract', hostvars, 'ansible_host'))) }}"
      lab_hosts_capacities: "{{ compute_capacities }}"
      lab_hosts_management_subnet: "{{ testbed_management_subnet }}"
      lab_hosts_guest_subnet: "{{ testbed_guest_subnet }}"
    - role: credentials
      credentials_dir: "{{ lab.state_dir }}"
      credentials_cloud: "{{ testbed_name }}"
      credentials_auth_url: http://{{ controller_address }}:5000/v3
  post_tasks:
    - name: Note the guest image for the topology
      ansible.builtin.file:
        src: "{{ lab_images_built.guest }}/guest.qcow2"
        dest: "{{ lab.state_dir }}/guest.qcow2"
        state: link

# These roles only queue their units, so that systemd builds the schemas while the next plays run.
- name: Control plane
  hosts: controllers
  any_errors_fatal: true
  roles:
    - role: mariadb
      mariadb_accounts: "{{ passwords.database }}"
      mariadb_databases:
        {keystone: keystone, placement: placement, glance: glance, neutron: neutron, nova: nova, nova_api: nova, nova_cell0: nova}
    - role: keystone
    - role: rabbitmq
      rabbitmq_password: "{{ passwords.rabbitmq }}"
    - role: neutron
    - role: placement
    - role: glance

- name: Service catalog
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  roles:
    - role: keystone_catalog
      keystone_catalog_address: "{{ controller_address }}"
      keystone_catalog_service_password: "{{ passwords.service }}"

- name: Nova's control plane and Prometheus
  hosts: controllers
  any_errors_fatal: true
  roles:
    - role: nova
    - role: prometheus
      prometheus_hosts: "{{ dict(groups.computes | zip(groups.computes | map('extract', hostvars, 'ansible_host'))) }}"

- name: Computes
  hosts: computes
  any_errors_fatal: true
  roles:
    - role: hypervisor
    - role: exporters
    - role: nova_compute
      nova_compute_address: "{{ ansible_host }}"
      nova_compute_ram_mb: "{{ capacity.ram_mb }}"

- name: Registration
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Wait until Nova and Neutron know every compute
      registered_computes:
        hosts: "{{ groups.computes }}"

# Last, because services start much faster on hosts without caps.
- name: Caps
  hosts: localhost
  roles:
    - role: lab_caps
      lab_caps_lab: "{{ lab }}"
      lab_caps_capacities: "{{ compute_capacities }}"
