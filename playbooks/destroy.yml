---
- name: Resolve the inventory
  ansible.builtin.import_playbook: kind.yml
  vars:
    testbed_needs: []

- name: Teardown
  hosts: localhost:&lab_machines
  gather_facts: false
  tasks:
    - name: Remove the lab's containers, cgroups, disks, namespaces and state
      weighbridge.lab.lab_remove:
        lab: "{{ testbed.paths }}"

# A cloud that the kit did not build loses only what the kit added.
- name: Remove the plugin from an existing cloud
  ansible.builtin.import_playbook: scheduler_remove.yml
  vars:
    plugin_hosts: controllers:&existing_cloud

- name: Removing the kit's project
  hosts: localhost:&existing_cloud
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ testbed.api_python }}"
  environment: "{{ (testbed.regions.values() | first).admin_environment }}"
  tasks:
    - name: Remove the project and all that is in it
      ansible.builtin.import_role:
        name: weighbridge.lab.project
        tasks_from: remove
      vars:
        project_name: "{{ testbed.own_name }}"
        project_dir: "{{ testbed.paths.state_dir }}"

# On lab hosts, the cloud has gone with them.
- name: Destroy a Kolla cloud
  ansible.builtin.import_playbook: destroy_kolla.yml
  vars:
    destroyed_machines: real_machines
