---
# For playbooks whose plays are each for one kind of testbed.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml

- name: Inventory
  hosts: all:localhost
  gather_facts: false
  tags: [always]
  tasks:
    - name: Group the hosts by the kind of testbed
      ansible.builtin.group_by:
        key: "{{ item }}"
      loop: >-
        {{ [testbed.kind ~ '_cloud', 'lab_machines' if testbed.on_lab_hosts else 'real_machines']
           + (['kolla_servers'] if inventory_hostname in testbed.kolla_servers else []) }}
      changed_when: false
