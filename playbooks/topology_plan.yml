---
# Writes what topology.yml would do in each region to -e answer_file=PATH, and changes nothing in the cloud.
- name: Gather the computes' facts
  ansible.builtin.import_playbook: facts.yml

- name: Plan
  hosts: localhost
  gather_facts: false
  vars_files: [vars/regions.yml]
  tasks:
    - name: Compare the declaration with each region that is built
      ansible.builtin.include_tasks: tasks/region_plan.yml
      loop: "{{ testbed.regions | list }}"
      loop_control:
        loop_var: region_name
      when: (state_dir ~ '/cloud' ~ region.suffix ~ '.json') is file

    - name: Keep the plan
      ansible.builtin.copy:
        content: "{{ {'regions': plans, 'hosts': testbed.changes} | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
