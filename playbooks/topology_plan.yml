---
# Writes what topology.yml would do to zones, aggregates and flavors to -e answer_file=PATH, and changes nothing in the cloud.
- name: Gather the computes' facts
  ansible.builtin.import_playbook: facts.yml

- name: Plan
  hosts: localhost
  vars:
    ansible_python_interpreter: "{{ api_python }}"
  environment: "{{ api_environment }}"
  tasks:
    - name: Compare the declaration with the cloud
      ansible.builtin.import_role:
        name: topology
        tasks_from: divisions
      check_mode: true

    - name: Keep the plan
      ansible.builtin.copy:
        content: "{{ topology_done.plan | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
