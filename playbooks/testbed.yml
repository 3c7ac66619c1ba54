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

- name: Start the lab's hosts
  ansible.builtin.import_playbook: testbed_hosts.yml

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
- name: Cap the lab's computes
  ansible.builtin.import_playbook: testbed_caps.yml
