---
- name: Caps
  hosts: localhost:&lab_machines
  gather_facts: false
  tasks:
    - name: Cap the computes
      ansible.builtin.import_role:
        name: weighbridge.lab.lab_hosts
        tasks_from: caps
      vars:
        lab_hosts_lab: "{{ testbed.paths }}"
        lab_hosts_capacities: "{{ testbed.capacities }}"
        lab_hosts_only_guests_cpu: "{{ testbed.kind == 'quick' }}"
