---
- name: Ask the running scheduler for its settings
  weighbridge.lab.running_policy:
    unit: "{{ scheduler_unit }}"
    container: "{{ [scheduler_engine, scheduler_container] if scheduler_in_kolla else omit }}"
    settings_file: "{{ scheduler_settings_file }}"
    report_dir: "{{ scheduler_report_dir }}"
    timeout: "{{ scheduler_checked.patience_s if scheduler_rendered is defined else omit }}"
  register: scheduler_running

- name: Prove that it takes requests
  ansible.builtin.import_tasks: ping.yml
