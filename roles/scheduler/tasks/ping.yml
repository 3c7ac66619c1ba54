---
- name: Wait until a worker answers
  ansible.builtin.command:
    argv: "{{ scheduler_in_nova }}"
    stdin: "{{ scheduler_question | combine({'do': 'ping'}) | to_json }}"
    expand_argument_vars: false
    chdir: /
  changed_when: false
