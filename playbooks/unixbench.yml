---
# -e unixbench_source=URL_OR_FILE -e unixbench_sha256=HEX fetches the archive into the cache.
# With -e '{"guest_addresses": [...]}', inside `weighbridge shell`, it is also built in those guests.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: UnixBench's archive
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Fetch the archive
      ansible.builtin.import_role:
        name: weighbridge.lab.unixbench
        tasks_from: fetch
      vars:
        unixbench_cache_dir: "{{ testbed.paths.cache_dir }}/unixbench"

    - name: Name the guests
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: guests
        ansible_user: root
        ansible_ssh_private_key_file: "{{ testbed.paths.state_dir }}/guest_key"
        ansible_timeout: 45
        ansible_become: false
        ansible_ssh_common_args: "{{ ('-oProxyCommand=' ~ guest_proxy) | quote if guest_proxy | default('') else '' }}"
        # Every guest makes its own host key, and addresses are reused.
        ansible_ssh_args: -F /dev/null -oIdentitiesOnly=yes -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null
      loop: "{{ guest_addresses | default([]) }}"
      changed_when: false

- name: UnixBench
  hosts: guests
  gather_facts: false
  any_errors_fatal: true
  roles:
    - role: weighbridge.lab.unixbench
      unixbench_cache_dir: "{{ hostvars.localhost.testbed.paths.cache_dir }}/unixbench"
