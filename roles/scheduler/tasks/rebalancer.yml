---
- name: Write the rebalancer's service
  ansible.builtin.template:
    src: rebalancer.service.j2
    dest: "{{ scheduler_rebalancer_file }}"
    mode: "0644"
  register: scheduler_rebalancer_written

- name: Start the rebalancer
  ansible.builtin.systemd_service:
    name: "{{ scheduler_rebalancer_file | basename }}"
    daemon_reload: "{{ scheduler_rebalancer_written is changed }}"
    enabled: true
    state: "{{ 'restarted' if scheduler_rebalancer_written is changed else 'started' }}"
  when: not ansible_check_mode
