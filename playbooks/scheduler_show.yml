---
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: Scheduler policy
  hosts: controllers
  gather_facts: false
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Confirm the policy
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: confirm
