---
- name: See whether the plugin or the policy is newer than the scheduler
  weighbridge.lab.fresh_units: &unit
    names: ["{{ scheduler_unit }}"]
    files: ["{{ scheduler_settings_file }}", "{{ scheduler_home }}/changed"]
    enable: false
  register: scheduler_stale
  check_mode: true
  changed_when: false

# Kolla's settings for RabbitMQ lose no request. Should this fail, the restart is as safe as one by hand.
- name: Keep requests waiting while the scheduler stops
  ansible.builtin.command:
    argv: "{{ scheduler_in_nova }}"
    stdin: "{{ scheduler_question | combine({'do': 'hold', 'pid': scheduler_stale.pids[scheduler_unit]}) | to_json }}"
    expand_argument_vars: false
    chdir: /
  changed_when: false
  failed_when: false
  when: scheduler_stale.actions[scheduler_unit] == 'restart' and not scheduler_in_kolla

- name: Restart the scheduler if so
  weighbridge.lab.fresh_units: *unit
  register: scheduler_restart
  changed_when: scheduler_restart.changed or (ansible_check_mode and scheduler_will_change | default(false))
