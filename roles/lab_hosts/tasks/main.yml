---
- name: Make the lab's state folder
  ansible.builtin.file:
    path: "{{ lab_hosts_lab.state_dir }}/ssh"
    state: directory
    mode: "0700"

- name: Make the key for the hosts
  community.crypto.openssh_keypair:
    path: "{{ lab_hosts_lab.state_dir }}/ssh/key"
    type: ed25519
    regenerate: full_idempotence

- name: Write the ways into the lab
  ansible.builtin.template:
    src: "{{ item | basename }}.j2"
    dest: "{{ lab_hosts_lab.state_dir }}/{{ item }}"
    mode: "{{ '0700' if item in ['podman', 'python'] else '0600' }}"
  loop: [ssh/config, containers.conf, storage.conf, podman, python]

- name: Make the isolated network
  weighbridge.lab.lab_network:
    fabric: "{{ lab_hosts_lab.fabric }}"
    management_subnet: "{{ lab_hosts_management_subnet }}"
    guest_subnet: "{{ lab_hosts_guest_subnet }}"
    hosts: "{{ lab_hosts_addresses }}"
    generator: "{{ lab_hosts_generator }}"

- name: Start the hosts
  weighbridge.lab.lab_container:
    name: "{{ item.key }}"
    address: "{{ item.value }}"
    lab: "{{ lab_hosts_lab }}"
    rootfs: "{{ lab_hosts_rootfs }}"
    images: "{{ lab_hosts_container_images if lab_hosts_container_images and item.key in lab_hosts_with_containers else omit }}"
    virt_type: "{{ lab_hosts_virt_type }}"
    guest_root: "{{ lab_hosts_guest_root or omit }}"
    vcpus: "{{ lab_hosts_capacities[item.key].vcpus | default(omit) }}"
    disk_gb: "{{ lab_hosts_capacities[item.key].disk_gb | default(omit) }}"
  loop: "{{ lab_hosts_addresses | dict2items }}"
  loop_control:
    label: "{{ item.key }}"

- name: Wait until the hosts answer ssh
  ansible.builtin.command:
    argv: [ssh, -F, "{{ lab_hosts_lab.state_dir }}/ssh/config", "{{ item }}", "true"]
  loop: "{{ lab_hosts_addresses | list }}"
  register: lab_hosts_login
  until: lab_hosts_login is success
  retries: "{{ 900 if lab_hosts_container_images else 60 }}"  # a host first loads them
  delay: 1
  changed_when: false
