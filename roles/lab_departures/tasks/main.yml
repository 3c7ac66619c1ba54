---
- name: Close the leaving computes to VMs
  leaving_computes:
    hosts: "{{ lab_departures_hosts }}"
    state: disabled

# First, since a running nova-compute would register itself again.
- name: Remove their containers, disks and namespaces
  lab_remove:
    fabric: "{{ lab_departures_lab.fabric }}"
    cgroup: "{{ lab_departures_lab.cgroup }}"
    state_dir: "{{ lab_departures_lab.state_dir }}"
    run_dir: "{{ lab_departures_lab.run_dir }}"
    images_dir: "{{ lab_departures_lab.cache_dir }}/images"
    hosts: "{{ lab_departures_hosts }}"
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

- name: Delete them from Nova, Placement and Neutron
  leaving_computes:
    hosts: "{{ lab_departures_hosts }}"
    state: absent
