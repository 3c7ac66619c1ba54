---
- name: Find the kind of testbed
  ansible.builtin.import_playbook: kind.yml

- name: Checks
  hosts: localhost
  tasks:
    - name: Check the lab's name, from which the paths to remove are made
      ansible.builtin.import_role:
        name: lab_inventory
        tasks_from: name
      vars:
        lab_inventory_name: "{{ testbed_name }}"

- name: Teardown
  hosts: localhost:&lab_machines
  tasks:
    - name: Remove the lab's containers, cgroups, disks, namespaces and state
      lab_remove:
        fabric: "{{ lab.fabric }}"
        cgroup: "{{ lab.cgroup }}"
        state_dir: "{{ lab.state_dir }}"
        run_dir: "{{ lab.run_dir }}"
        images_dir: "{{ lab.cache_dir }}/images"

# A cloud that the kit did not build loses only what the kit added.
- name: Remove the plugin from an existing cloud
  ansible.builtin.import_playbook: scheduler_remove.yml
  vars:
    plugin_hosts: controllers:&existing_cloud

- name: Removing the kit's project
  hosts: localhost:&existing_cloud
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ admin_environment }}"
  tasks:
    - name: Remove the project and all that is in it
      ansible.builtin.import_role:
        name: project
        tasks_from: remove
      vars:
        project_name: "{{ own_name }}"
        project_dir: "{{ lab.state_dir }}"

# On lab hosts, the cloud has gone with them.
- name: Destroy a Kolla cloud
  ansible.builtin.import_playbook: destroy_kolla.yml
  vars:
    destroyed_machines: real_machines
