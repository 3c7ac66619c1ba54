---
# Imported by playbooks whose plays are for one kind of testbed.
- name: Inventory
  hosts: all:localhost
  any_errors_fatal: true
  tasks:
    - name: Group the hosts by the kind of testbed
      ansible.builtin.group_by:
        key: "{{ item }}"
      loop: ["{{ cloud_kind }}_cloud", "{{ 'lab' if on_lab_hosts else 'real' }}_machines"]
      changed_when: false
