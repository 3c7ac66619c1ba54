---
# As Nova's user, so that SQLite leaves no file that the scheduler cannot write.
- name: Explain the scheduler's record
  ansible.builtin.command:
    argv:
      - runuser
      - --user=nova
      - --
      - "{{ scheduler_python }}"
      - -m
      - nova_loadaware.explain
      - --json
      - --state-dir={{ scheduler_state_dir }}
      - --host={{ scheduler_explain.host }}
      - --computes={{ scheduler_explain.computes | join(',') }}
      - "{{ scheduler_explain.instance }}"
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
