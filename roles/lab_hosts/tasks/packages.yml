---
- name: Install the system packages that are missing
  ansible.builtin.script: install-packages {{ (lab_hosts_packages + lab_hosts_runtime) | join(' ') }}
  register: lab_hosts_installed
  changed_when: lab_hosts_installed.stdout | trim | length > 0
