---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Put back what the campaign found
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    campaign: "{{ scheduler_campaign }}"
    state: restored
  register: scheduler_restored

- name: Bring the scheduler up as it was
  ansible.builtin.import_tasks: revive.yml
  vars:
    scheduler_will_change: "{{ scheduler_restored is changed }}"

- name: Forget the campaign
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    campaign: "{{ scheduler_campaign }}"
    state: released
  register: scheduler_released

- name: Keep the settings
  ansible.builtin.copy:
    content: "{{ scheduler_released.settings }}"
    dest: "{{ scheduler_work_dir }}/scheduler.conf"
    mode: "0600"
  delegate_to: localhost
  when: inventory_hostname == (scheduler_kept_from or ansible_play_hosts_all | first) and scheduler_work_dir is directory
