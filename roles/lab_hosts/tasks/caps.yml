---
- name: Cap CPU, memory, disk and network
  weighbridge.lab.lab_host_caps:
    name: "{{ item }}"
    lab: "{{ lab_hosts_lab }}"
    capacity: "{{ lab_hosts_capacities[item] }}"
    memory_overhead_mb: "{{ lab_caps_memory_overhead_mb }}"
    only_guests_cpu: "{{ lab_hosts_only_guests_cpu }}"
  loop: "{{ lab_hosts_capacities | list }}"
