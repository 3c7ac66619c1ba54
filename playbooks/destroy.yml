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

- name: Kolla's hosts
  hosts: controllers:cell_controllers:computes:&kolla_cloud:&real_machines
  any_errors_fatal: true
  tasks:
    - name: Refuse hosts that the kit did not build on
      ansible.builtin.import_role:
        name: kolla_hosts
        tasks_from: owned
      vars:
        kolla_hosts_owner: "{{ testbed_name }}"

- name: Destroying the cloud
  hosts: localhost:&kolla_cloud:&real_machines
  tasks:
    - name: Ask first
      ansible.builtin.import_role:
        name: consent
      vars:
        consent_question: This destroys OpenStack, with its databases and images, on {{ layout.hosts | sort | join(', ') }}.

    - name: Destroy the cloud
      ansible.builtin.include_role:
        name: kolla_deploy
        tasks_from: destroy
      vars:
        kolla_deploy_dir: "{{ kolla_dir }}"
        kolla_deploy_inventories: "{{ own_inventories }}"
      loop: "{{ region_names | reverse }}"
      loop_control:
        loop_var: each_region

    # Kolla's passwords stay, since they may be the user's only copy.
    - name: Forget the cloud
      ansible.builtin.file:
        path: "{{ lab.state_dir }}/{{ item }}"
        state: absent
      loop: >-
        {{ ['cloud.json', 'clouds.yaml', 'scheduler.conf', 'prometheus.json'] + region_names[1:] | map('regex_replace', '.+', 'cloud.\g<0>.json') }}

- name: Releasing the hosts
  hosts: controllers:cell_controllers:computes:&kolla_cloud:&real_machines
  tasks:
    - name: Remove the kit's files
      ansible.builtin.import_role:
        name: kolla_hosts
        tasks_from: release
