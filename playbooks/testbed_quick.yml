---
- name: Credentials
  hosts: localhost:&quick_cloud
  roles:
    - role: credentials
      credentials_dir: "{{ lab.state_dir }}"
      credentials_cloud: "{{ testbed_name }}"
      credentials_auth_url: http://{{ controller_address }}:5000/v3

# These roles only queue their units, so that systemd builds the schemas while the next plays run.
- name: Control plane
  hosts: controllers:&quick_cloud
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
  hosts: localhost:&quick_cloud
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  roles:
    - role: keystone_catalog
      keystone_catalog_address: "{{ controller_address }}"
      keystone_catalog_service_password: "{{ passwords.service }}"

- name: Nova's control plane and Prometheus
  hosts: controllers:&quick_cloud
  any_errors_fatal: true
  roles:
    - role: nova
    - role: prometheus
      prometheus_hosts: "{{ dict(groups.computes | zip(groups.computes | map('extract', hostvars, 'ansible_host'))) }}"

- name: Computes
  hosts: computes:&quick_cloud
  any_errors_fatal: true
  roles:
    - role: hypervisor
    - role: exporters
    - role: nova_compute
      nova_compute_address: "{{ ansible_host }}"
      nova_compute_ram_mb: "{{ capacity.ram_mb }}"

- name: Registration
  hosts: localhost:&quick_cloud
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Wait until Nova and Neutron know every compute
      registered_computes:
        hosts: "{{ groups.computes }}"
