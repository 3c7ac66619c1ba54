---
# Writes the cloud's own filters and weighers to answer_file, and changes nothing.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: The scheduler's own settings
  hosts: "{{ own_controller | default('controllers[0]') }}"
  gather_facts: false
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Read them
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: own

    - name: Answer
      ansible.builtin.copy:
        content: "{{ scheduler_own | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
      delegate_to: localhost
