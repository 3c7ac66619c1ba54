---
- name: Look at the host
  ansible.builtin.import_tasks: look.yml

- name: Refuse a host that the kit did not build on
  ansible.builtin.fail:
    msg: "{{ kolla_hosts_owner }} has built no cloud on {{ inventory_hostname }}, so nothing is destroyed."
  when: kolla_hosts_found.owner != kolla_hosts_owner
