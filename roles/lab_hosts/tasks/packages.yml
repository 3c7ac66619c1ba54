---
- name: Install the system packages that are missing
  ansible.builtin.script: install-packages {{ lookup('file', 'packages') }} {{ lab_hosts_runtime }}
  register: lab_hosts_installed
  changed_when: lab_hosts_installed.stdout | trim | length > 0
