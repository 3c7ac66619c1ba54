---
# -e topology_prune=true also deletes what the kit made and the inventory no longer declares.
- name: Gather the computes' facts
  ansible.builtin.import_playbook: facts.yml

- name: Topology
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Say what a first run would make
      when: ansible_check_mode and (lab.state_dir ~ '/clouds.yaml') is not file
      block:
        - name: Make the image, the key pair and the flavors
          ansible.builtin.debug:
            msg: >-
              In the kit's project: the image {{ own_name }}, the key pair weighbridge, and the flavors
              {{ topology_flavors | default({}) | map('regex_replace', '^', flavor_prefix) | join(', ') }}
          changed_when: true

        - name: Stop, since there is no project to look into
          ansible.builtin.meta: end_play

    - name: Make what is declared in each region
      ansible.builtin.include_tasks: tasks/region_topology.yml
      loop: "{{ region_names }}"
      loop_control:
        loop_var: each_region
