---
- name: Look for the rebalancer's service
  ansible.builtin.stat:
    path: "{{ scheduler_rebalancer_file }}"
  register: scheduler_rebalancer_found

- name: Remove it
  when: scheduler_rebalancer_found.stat.exists
  block:
    - name: Stop the rebalancer
      ansible.builtin.systemd_service:
        name: "{{ scheduler_rebalancer_file | basename }}"
        enabled: false
        state: stopped

    - name: Remove the rebalancer's service
      ansible.builtin.file:
        path: "{{ scheduler_rebalancer_file }}"
        state: absent
