---
# -e topology_prune=true also deletes what the kit made and the inventory no longer declares.
- name: Gather the computes' facts
  ansible.builtin.import_playbook: facts.yml

- name: Topology
  hosts: localhost
  gather_facts: false
  vars_files: [vars/regions.yml]
  vars:
    ansible_python_interpreter: "{{ testbed.api_python }}"
  tasks:
    - name: Say what a first run would make
      when: ansible_check_mode and (state_dir ~ '/clouds.yaml') is not file
      block:
        - name: Make the image, the key pair and the flavors
          ansible.builtin.debug:
            msg: >-
              In the kit's project: the image {{ testbed.own_name }}, the key pair weighbridge, and the flavors
              {{ testbed.topology.flavors | map('regex_replace', '^', testbed.own_name ~ '.') | join(', ') }}
          changed_when: true

        - name: Stop, since there is no project to look into
          ansible.builtin.meta: end_play

    - name: Make what is declared in each region
      ansible.builtin.include_tasks:
        file: tasks/region_topology.yml
        apply: {environment: "{{ region.environment }}"}
      loop: "{{ testbed.regions | list }}"
      loop_control:
        loop_var: region_name
