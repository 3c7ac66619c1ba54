---
- name: Check this machine
  lab_preflight:
    memory_gib: "{{ 0 if lab_machine_running else lab_machine_memory_gib }}"
    disk_gib: "{{ 1 if lab_machine_running else lab_machine_disk_gib }}"
    folders: ["{{ lab_machine_state_dir }}", "{{ lab_machine_cache_dir }}"]
  vars:
    # A lab that is up already holds what it needs.
    lab_machine_running: "{{ (lab_machine_state_dir ~ '/cloud.json') is file }}"

- name: List the installed system packages
  ansible.builtin.command:
    argv: [dpkg-query, --show, -f, '${Package} ${db:Status-Status}\n']
    expand_argument_vars: false
  register: lab_machine_installed
  changed_when: false
  check_mode: false

- name: Install what is missing
  vars:
    lab_machine_missing: >-
      {{ lab_machine_packages
         | difference(lab_machine_installed.stdout_lines | select('search', ' installed$') | map('split') | map('first'))
         | sort }}
  when: lab_machine_missing | length > 0
  block:
    - name: Finish an installation that was interrupted
      ansible.builtin.command: dpkg --configure --pending
      register: lab_machine_pending
      changed_when: lab_machine_pending.stdout | length > 0
      environment:
        DEBIAN_FRONTEND: noninteractive

    - name: Install system packages {{ lab_machine_missing | join(', ') }}
      ansible.builtin.apt:
        name: "{{ lab_machine_missing }}"
        install_recommends: false
        update_cache: true
