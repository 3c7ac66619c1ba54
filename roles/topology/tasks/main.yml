---
- name: Make what is declared
  ansible.builtin.import_tasks: divisions.yml

- name: Make the guests' network
  ansible.builtin.import_tasks: network.yml
  when: topology_subnet | length > 0

- name: Register the guests' key
  openstack.cloud.keypair:
    name: weighbridge
    public_key_file: "{{ topology_public_key_file }}"

- name: Upload the guests' image
  weighbridge.lab.guest_image:
    name: "{{ topology_image_name }}"
    file: "{{ topology_image_file }}"
