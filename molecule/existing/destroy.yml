---
- name: Teardown
  hosts: localhost
  tasks:
    - name: Remove the lab
      ansible.builtin.command:
        argv: [ansible-playbook, --inventory, "{{ playbook_dir }}/../default/inventory", "{{ playbook_dir }}/../../playbooks/destroy.yml"]
      changed_when: true

    - name: Forget the visit
      ansible.builtin.file:
        path: /var/lib/weighbridge/{{ testbed_name }}
        state: absent
