---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Ask in Nova's Python
  ansible.builtin.command:
    argv: "{{ scheduler_in_nova }}"
    stdin: "{{ scheduler_question | combine({'plugin': scheduler_plugin}, scheduler_asked) | to_json }}"
    expand_argument_vars: false
    chdir: /
  register: scheduler_answered
  changed_when: false
  failed_when: false
  check_mode: false
  no_log: true  # the plugin's code is too long for a log, and options may hold a password

- name: Stop if there is no answer
  ansible.builtin.fail:
    msg: "{{ scheduler_answered.stderr or scheduler_answered.msg }}"
  when: scheduler_answered.rc != 0

- name: Keep the answer
  ansible.builtin.set_fact:
    scheduler_answer: "{{ scheduler_answered.stdout_lines | last | from_json }}"
