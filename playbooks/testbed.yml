---
- name: Resolve the inventory
  ansible.builtin.import_playbook: kind.yml

- name: Checks
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check Ansible's own packages
      ansible.builtin.import_tasks: tasks/toolchain.yml

    - name: Refuse what needs a new lab
      ansible.builtin.fail:
        msg: "{{ testbed.changes.refusals | join('\n') }}"
      when: testbed.changes.refusals | length > 0

- name: Hosts that left the inventory
  hosts: localhost:&quick_cloud
  gather_facts: false
  vars_files: [vars/regions.yml]
  vars:
    ansible_python_interpreter: "{{ testbed.api_python }}"
  tasks:
    - name: Take computes out
      ansible.builtin.include_role:
        name: weighbridge.lab.lab_hosts
        tasks_from: leave
        apply: {environment: "{{ region.environment }}"}
      vars:
        lab_hosts_lab: "{{ testbed.paths }}"
        lab_hosts_leaving: "{{ testbed.changes.leaving[region_name] }}"
      loop: "{{ testbed.changes.leaving | list }}"
      loop_control:
        loop_var: region_name

- name: Lab hosts
  hosts: localhost:&lab_machines
  gather_facts: false
  vars:
    lab_hosts_lab: "{{ testbed.paths }}"
    lab_hosts_virt_type: "{{ testbed.virt_type }}"
  pre_tasks:
    - name: Prepare this machine
      ansible.builtin.import_role:
        name: weighbridge.lab.lab_hosts
        tasks_from: machine
  roles:
    - role: weighbridge.lab.lab_images
      lab_images_dir: "{{ testbed.paths.cache_dir }}/images"
      lab_images_lab_name: "{{ testbed.name }}"
      lab_images_wanted: >-
        {{ (['kolla-host', 'kolla'] if testbed.kind == 'kolla' else ['host']) + ['container-guest' if testbed.guests == 'container' else 'guest'] }}
    - role: weighbridge.lab.lab_hosts
      lab_hosts_rootfs: "{{ lab_images_built['kolla-host' if testbed.kind == 'kolla' else 'host'] }}/root"
      lab_hosts_container_images: "{{ lab_images_built.kolla ~ '/store' if testbed.kind == 'kolla' else '' }}"
      lab_hosts_guest_root: "{{ lab_images_built['container-guest'] ~ '/root' if testbed.guests == 'container' else '' }}"
      lab_hosts_addresses: "{{ testbed.lab_hosts }}"
      lab_hosts_capacities: "{{ testbed.capacities }}"
      lab_hosts_generator: "{{ testbed.generators | first | default('') }}"
      lab_hosts_management_subnet: "{{ testbed.declared.testbed_management_subnet }}"
      lab_hosts_guest_subnet: "{{ testbed.declared.testbed_guest_subnet }}"
  tasks:
    - name: Note where each host is
      ansible.builtin.import_tasks: tasks/layout.yml

- name: Build the guests' image
  ansible.builtin.import_playbook: guest_image.yml

- name: OpenStack from PyPI
  hosts: controllers:cell_controllers:computes:&quick_cloud
  gather_facts: false
  any_errors_fatal: true
  roles:
    - role: weighbridge.lab.lab_cloud
      lab_cloud_testbed: "{{ testbed }}"

- name: Telemetry
  hosts: controllers:computes:&quick_cloud
  gather_facts: false
  any_errors_fatal: true
  vars:
    region: "{{ testbed.regions[testbed.layout.hosts[inventory_hostname].region] }}"
  tasks:
    - name: Export the computes' load
      ansible.builtin.include_role:
        name: weighbridge.lab.prometheus
        tasks_from: exporters
      vars:
        prometheus_container_guests: "{{ testbed.guests == 'container' }}"
      when: inventory_hostname in region.computes

    - name: Scrape it
      ansible.builtin.include_role:
        name: weighbridge.lab.prometheus
      vars:
        prometheus_scrape_interval_s: "{{ region.scrape_s }}"
        prometheus_hosts: "{{ dict(region.computes | zip(region.computes | map('extract', testbed.addresses))) }}"
      when: inventory_hostname in region.controllers

- name: Install OpenStack with Kolla-Ansible
  ansible.builtin.import_playbook: testbed_kolla.yml

- name: The kit's own project
  hosts: localhost:!quick_cloud
  gather_facts: false
  vars_files: [vars/regions.yml]
  vars:
    ansible_python_interpreter: "{{ testbed.api_python }}"
  tasks:
    - name: Make it in each region
      ansible.builtin.include_role:
        name: weighbridge.lab.project
        apply: {environment: "{{ region.admin_environment }}"}
      vars:
        project_name: "{{ testbed.own_name }}"
        project_cloud: "{{ region.environment.OS_CLOUD }}"
        project_dir: "{{ state_dir }}"
        project_allowed_from: "{{ testbed.declared.guest_access.allowed_from }}"
      loop: "{{ testbed.regions | list }}"
      loop_control:
        loop_var: region_name

- name: Load generators
  hosts: load_generators:!quick_cloud
  gather_facts: false
  any_errors_fatal: true
  roles:
    - role: weighbridge.lab.load_generator

# Last, because services start much faster on hosts without caps.
- name: Caps
  hosts: localhost:&lab_machines
  gather_facts: false
  tasks:
    - name: Cap the computes
      ansible.builtin.import_role:
        name: weighbridge.lab.lab_hosts
        tasks_from: caps
      vars:
        lab_hosts_lab: "{{ testbed.paths }}"
        lab_hosts_capacities: "{{ testbed.capacities }}"
        lab_hosts_only_guests_cpu: "{{ testbed.kind == 'quick' }}"
