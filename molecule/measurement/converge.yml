---
- name: Measure the idle hosts, which gives new figures each time
  ansible.builtin.import_playbook: ../../playbooks/calibrate.yml
  tags: [molecule-idempotence-notest]

- name: A guest and the stand-in archive
  hosts: localhost
  vars:
    state_dir: /var/lib/weighbridge/{{ testbed_name }}
  tasks:
    - name: Boot the guest
      openstack.cloud.server:
        name: measured
        flavor: small
        image: weighbridge
        key_name: weighbridge
        network: weighbridge
        config_drive: true
        auto_ip: false
        security_groups: []
      vars:
        ansible_python_interpreter: "{{ state_dir }}/python"
      environment:
        PLAYBOOK_PYTHON: "{{ ansible_playbook_python }}"
        OS_CLIENT_CONFIG_FILE: "{{ state_dir }}/clouds.yaml"
        OS_CLOUD: "{{ testbed_name }}"
        no_proxy: "*"
      register: guest

    - name: Wait until it listens
      ansible.builtin.command: nsenter --net=/run/netns/wb.{{ testbed_name }} nc -zw 5 {{ guest.server.addresses.weighbridge[0].addr }} 22
      register: listening
      until: listening is success
      retries: 100
      delay: 2
      changed_when: false

    - name: Pack the stand-in
      ansible.builtin.command:  # noqa: command-instead-of-module
        argv: [tar, -C, "{{ playbook_dir }}/../../tests", -cf, "{{ state_dir }}/stand-in.tar", stand-in]
        creates: "{{ state_dir }}/stand-in.tar"

    - name: Read its checksum
      ansible.builtin.stat:
        path: "{{ state_dir }}/stand-in.tar"
        checksum_algorithm: sha256
      register: archive

- name: Install the stand-in in the guest
  ansible.builtin.import_playbook: ../../playbooks/unixbench.yml
  vars:
    unixbench_source: "{{ hostvars.localhost.archive.stat.path }}"
    unixbench_sha256: "{{ hostvars.localhost.archive.stat.checksum }}"
    guest_addresses: ["{{ hostvars.localhost.guest.server.addresses.weighbridge[0].addr }}"]
    guest_proxy: nsenter --net=/run/netns/wb.{{ testbed_name }} nc %h %p
