---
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
