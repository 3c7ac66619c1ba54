---
- name: Remove the plugin's files and the claim
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop:
    - /etc/systemd/system/loadaware-rebalancer.service
    - /etc/systemd/system/kolla-nova_scheduler-container.service.wants
    - /var/lib/nova-loadaware
    - "{{ kolla_hosts_mark }}"
