---
- name: Make the folder for the settings
  ansible.builtin.file:
    path: "{{ scheduler_work_dir }}"
    state: directory
    mode: "0700"
  delegate_to: localhost
  when: scheduler_work_dir is not directory and not ansible_check_mode

- name: Keep the settings that were confirmed
  ansible.builtin.copy:
    content: "{{ hostvars[scheduler_kept_from or ansible_play_hosts | first].scheduler_running.settings }}"
    dest: "{{ scheduler_work_dir }}/scheduler.conf"
    mode: "0600"
  delegate_to: localhost
  when: inventory_hostname == ansible_play_hosts | first and not ansible_check_mode
