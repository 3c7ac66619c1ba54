---
- name: Keep the settings that were confirmed
  ansible.builtin.copy:
    content: "{{ hostvars[scheduler_kept_from or ansible_play_hosts | first].scheduler_running.settings }}"
    dest: "{{ scheduler_work_dir }}/scheduler.conf"
    mode: "0600"
  delegate_to: localhost
  when: inventory_hostname == ansible_play_hosts | first and not ansible_check_mode
