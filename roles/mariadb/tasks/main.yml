---
- name: Configure MariaDB
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ item }}"
    group: mysql
    mode: "0640"
  loop: "{{ mariadb_files }}"
  diff: false

- name: Start MariaDB
  fresh_units:
    names: [mariadb]
    files: "{{ mariadb_files }}"
    wait: false
