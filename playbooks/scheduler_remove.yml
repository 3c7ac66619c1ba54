---
- name: Removing the plugin
  hosts: "{{ plugin_hosts | default('controllers') }}"
  serial: 1  # the others go on serving
  any_errors_fatal: true
  tasks:
    - name: Ask first
      ansible.builtin.include_role:
        name: consent
      vars:
        consent_question: This puts the scheduler on {{ inventory_hostname }} back on its own settings, and may restart it.
      when: cloud_kind == 'existing'

    - name: Remove the plugin and the policy
      ansible.builtin.import_role:
        name: scheduler
        tasks_from: remove
      vars:
        scheduler_work_dir: "{{ lab.state_dir }}"
