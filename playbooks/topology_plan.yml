---
# Writes what topology.yml would do in each region to -e answer_file=PATH, and changes nothing in the cloud.
- name: Gather the computes' facts
  ansible.builtin.import_playbook: facts.yml

- name: Plan
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Compare the declaration with each region that is built
      ansible.builtin.include_tasks: tasks/region_plan.yml
      loop: "{{ region_names }}"
      loop_control:
        loop_var: each_region
      when: (lab.state_dir ~ '/cloud' ~ region_suffix ~ '.json') is file

    - name: Keep the plan
      ansible.builtin.copy:
        content: "{{ {'regions': plans, 'hosts': layout_change} | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
