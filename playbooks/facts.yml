---
- name: Resolve the inventory
  ansible.builtin.import_playbook: kind.yml

# The quick installer's hosts are containers, and all that is known of them is declared.
- name: Facts
  hosts: computes:&kolla_cloud
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Look at the compute's hardware
      weighbridge.lab.compute_facts:
        interface: "{{ neutron_external_interface | default('eth1') }}"
      register: gathered

    - name: Keep the facts
      ansible.builtin.copy:
        content: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['gathered', 'facts']))) | to_json(sort_keys=true) }}"
        dest: "{{ testbed.paths.state_dir }}/facts.json"
        mode: "0600"
      delegate_to: localhost
      when: inventory_hostname == ansible_play_hosts | first

- name: Resolve the inventory again, with those facts
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: [layout, options, logins, rest]
