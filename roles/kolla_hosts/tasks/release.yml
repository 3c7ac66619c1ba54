---
- name: Remove the plugin's files and the claim
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: [/var/lib/nova-loadaware, "{{ kolla_hosts_mark }}"]
