---
- name: Look for the load generators
  ansible.builtin.shell: >-
    id -u && command -v sysbench && command -v iperf3 && python3 -c 'import importlib.util as u; assert u.find_spec("locust")'
  register: load_generator_found
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install the system packages that are missing
  ansible.builtin.script: install-packages iperf3 python3-locust sysbench
  register: load_generator_installed
  changed_when: load_generator_installed.stdout | trim | length > 0
  become: "{{ load_generator_found.stdout_lines | first != '0' }}"
  when: load_generator_found.rc != 0
