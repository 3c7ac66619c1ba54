---
- name: Ask the running scheduler for its settings
  running_policy:
    unit: "{{ scheduler_unit }}"
    settings_file: "{{ scheduler_settings_file }}"
    report_dir: "{{ scheduler_report_dir }}"
  register: scheduler_running

- name: Keep the settings of {{ scheduler_running.policy }}
  ansible.builtin.copy:
    content: "{{ scheduler_running.settings }}"
    dest: "{{ scheduler_work_dir }}/scheduler.conf"
    mode: "0600"
  delegate_to: localhost
