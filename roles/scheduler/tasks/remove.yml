---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Take the plugin and the policy away
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: absent
  register: scheduler_removed

- name: Remove the rebalancer's service
  ansible.builtin.import_tasks: no_rebalancer.yml

- name: Bring the scheduler up without them
  ansible.builtin.import_tasks: revive.yml
  vars:
    scheduler_will_change: "{{ scheduler_removed is changed }}"

- name: Remove what else the kit left on the host
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: purged

- name: Forget the settings
  ansible.builtin.file:
    path: "{{ scheduler_work_dir }}/scheduler.conf"
    state: absent
  delegate_to: localhost
