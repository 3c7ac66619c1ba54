---
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: Removing the plugin
  hosts: "{{ plugin_hosts | default('controllers') }}"
  gather_facts: false
  serial: 1  # the others go on serving
  any_errors_fatal: true
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Ask first
      ansible.builtin.include_role:
        name: weighbridge.lab.consent
      vars:
        consent_question: This puts the scheduler on {{ inventory_hostname }} back on its own settings, and may restart it.
      when: testbed.kind == 'existing'

    - name: Remove the plugin and the policy
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: remove
