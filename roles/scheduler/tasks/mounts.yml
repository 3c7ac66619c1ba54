---
- name: Make what the scheduler's container mounts
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: mountable
