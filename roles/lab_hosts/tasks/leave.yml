---
- name: Close the leaving computes to VMs
  weighbridge.lab.leaving_computes:
    hosts: "{{ lab_hosts_leaving }}"
    state: disabled

# First, since a running nova-compute would register itself again.
- name: Remove their containers, disks and namespaces
  weighbridge.lab.lab_remove:
    lab: "{{ lab_hosts_lab }}"
    hosts: "{{ lab_hosts_leaving }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

- name: Delete them from Nova, Placement and Neutron
  weighbridge.lab.leaving_computes:
    hosts: "{{ lab_hosts_leaving }}"
    state: absent
