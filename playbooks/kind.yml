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

    - name: Group Kolla's servers
      ansible.builtin.group_by:
        key: kolla_servers
      when: cloud_kind == 'kolla' and kolla_server_groups | intersect(group_names) | length > 0
      changed_when: false
