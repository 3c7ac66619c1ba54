---
# The quick installer's hosts are containers, and all that is known of them is declared.
- name: Facts
  hosts: computes
  any_errors_fatal: true
  tasks:
    - name: Gather and keep them
      when: cloud_kind == 'kolla'
      block:
        - name: Look at the compute's hardware
          compute_facts:
            interface: "{{ neutron_external_interface | default('eth1') }}"
          register: gathered

        - name: Keep the facts
          ansible.builtin.copy:
            content: "{{ dict(ansible_play_hosts | zip(ansible_play_hosts | map('extract', hostvars, ['gathered', 'facts']))) | to_json }}"
            dest: "{{ facts_file }}"
            mode: "0600"
          delegate_to: localhost
          when: inventory_hostname == ansible_play_hosts | first
