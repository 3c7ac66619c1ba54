---
- name: Look for the load generators
  ansible.builtin.shell: command -v sysbench && command -v iperf3 && python3 -c 'import importlib.util as u; assert u.find_spec("locust")'
  register: load_generator_found
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install the load generators
  ansible.builtin.apt:
    name: [iperf3, python3-locust, sysbench]
    install_recommends: false
    update_cache: true
  when: load_generator_found.rc != 0
