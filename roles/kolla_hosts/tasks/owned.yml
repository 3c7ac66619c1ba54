---
- name: Look at the host
  ansible.builtin.import_tasks: look.yml

- name: Refuse a host that the kit did not build on
  ansible.builtin.fail:
    msg: "{{ kolla_hosts_owner }} has built no cloud on {{ inventory_hostname }}, so nothing is destroyed."
  when: kolla_hosts_found.owner != kolla_hosts_owner

# Kolla refuses too, but only after it has destroyed the API that could delete them.
- name: Refuse a host that runs VMs
  ansible.builtin.fail:
    msg: "{{ inventory_hostname }} still runs VMs ({{ kolla_hosts_found.guests }}), so nothing is destroyed. Delete them first."
  when: kolla_hosts_found.guests | int > 0
