---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Stop if a campaign has the scheduler
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: free
  when: scheduler_apply | bool

- name: Take one turn of the rebalancer
  ansible.builtin.command:
    argv: "{{ scheduler_in_nova }}"
    stdin: "{{ scheduler_question | combine(scheduler_asked) | to_json }}"
    expand_argument_vars: false
    chdir: /
  vars:
    scheduler_asked:
      do: rebalance
      apply: "{{ scheduler_apply | bool and not ansible_check_mode }}"
      options: "{{ scheduler_options }}"
      plugin: "{{ scheduler_plugin }}"
  register: scheduler_rebalanced
  changed_when: scheduler_asked.apply and scheduler_rebalanced.rc == 0 and (scheduler_rebalanced.stdout_lines | last | from_json).moves != []
  failed_when: false
  check_mode: false
  no_log: true

- name: Stop if it could not be taken
  ansible.builtin.fail:
    msg: "{{ scheduler_rebalanced.stderr or scheduler_rebalanced.msg }}"
  when: scheduler_rebalanced.rc != 0

- name: Make its outcome known
  ansible.builtin.set_fact:
    scheduler_rebalancing: "{{ scheduler_rebalanced.stdout_lines | last | from_json }}"
