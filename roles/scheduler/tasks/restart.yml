---
- name: Restart the scheduler if the plugin or the policy is newer
  weighbridge.lab.fresh_units:
    names: ["{{ scheduler_unit }}"]
    files: ["{{ scheduler_settings_file }}", "{{ scheduler_home }}/changed"]
    enable: false
  register: scheduler_restart
  changed_when: scheduler_restart.changed or (ansible_check_mode and scheduler_will_change | default(false))
