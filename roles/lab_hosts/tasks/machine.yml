---
- name: Check this machine
  weighbridge.lab.lab_preflight:
    memory_gib: "{{ 0 if lab_hosts_running else lab_machine_memory_gib }}"
    disk_gib: "{{ 1 if lab_hosts_running else lab_machine_disk_gib }}"
    container_guests: "{{ lab_hosts_virt_type == 'lxc' }}"
    folders: ["{{ lab_hosts_lab.state_dir }}", "{{ lab_hosts_lab.cache_dir }}"]
  vars:
    # A lab that is up already holds what it needs.
    lab_hosts_running: "{{ (lab_hosts_lab.state_dir ~ '/cloud.json') is file }}"

- name: Install the system packages
  ansible.builtin.import_tasks: packages.yml
