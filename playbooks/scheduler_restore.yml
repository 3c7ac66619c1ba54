---
# Part of `weighbridge policy restore`, which first makes sure that no campaign is running.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: Putting the schedulers back
  hosts: controllers
  gather_facts: false
  serial: 1  # the others go on serving
  any_errors_fatal: true
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Ask first
      ansible.builtin.include_role:
        name: weighbridge.lab.consent
      vars:
        consent_question: This puts the scheduler on {{ inventory_hostname }} back as a campaign found it, and may restart it.
      when: testbed.kind == 'existing'

    - name: Put back what a campaign found
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: restore
