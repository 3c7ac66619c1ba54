---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Explain the scheduler's record
  vars:
    scheduler_arguments:
      - --json
      - --state-dir={{ scheduler_state_dir }}
      - --host={{ scheduler_explain.host }}
      - --computes={{ scheduler_explain.computes | join(',') }}
      - "{{ scheduler_explain.instance }}"
  ansible.builtin.command:
    argv: "{{ scheduler_nova_python + ['-m', 'nova_loadaware.explain'] + scheduler_arguments }}"
    expand_argument_vars: false
    chdir: /
  register: scheduler_explained
  changed_when: false
  failed_when: scheduler_explained.rc not in [0, 3]

- name: Keep the explanations
  ansible.builtin.copy:
    content: >-
      [{{ ansible_play_hosts | map('extract', hostvars, ['scheduler_explained', 'stdout']) | select | join(',') }}]
    dest: "{{ scheduler_work_dir }}/explanations.json"
    mode: "0600"
  delegate_to: localhost
