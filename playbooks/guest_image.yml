---
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml

- name: Guest image
  hosts: localhost
  gather_facts: false
  roles:
    - role: weighbridge.lab.guest_image
      guest_image_link: "{{ testbed.paths.state_dir }}/guest.qcow2"
      guest_image_cache_dir: "{{ testbed.paths.cache_dir }}/images"
      guest_image_lab_name: "{{ testbed.name }}"
      guest_image_for_lab: "{{ testbed.on_lab }}"
      guest_image_for_containers: "{{ testbed.guests == 'container' }}"
