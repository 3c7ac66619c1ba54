---
- name: Make what the scheduler's container mounts
  scheduler_files:
    home: "{{ scheduler_home }}"
    settings_file: "{{ scheduler_settings_file }}"
    state: mountable
