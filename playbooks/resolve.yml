---
# Gives every host the variable `testbed`. testbed_needs lists the parts that must be sound; by default all are.
- name: Inventory
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  tasks:
    - name: Resolve the inventory
      ansible.builtin.set_fact:
        testbed: "{{ lookup('weighbridge.lab.testbed') }}"
      run_once: true  # noqa: run-once[task]
      no_log: true

    - name: Refuse a wrong inventory
      ansible.builtin.fail:
        msg: "{{ (['The inventory is wrong:'] + refusals) | join('\n- ') }}"
      vars:
        parts: "{{ ['identity'] | union(testbed_needs | default(['layout', 'options', 'rest'])) }}"
        refusals: "{{ parts | sort | map('extract', testbed.refusals) | flatten }}"
      when: refusals | length > 0
      run_once: true  # noqa: run-once[task]

    # Whatever the inventory says: on this machine's own network, the same address may be someone's real server.
    - name: Lead ssh into the lab's network
      ansible.builtin.set_fact:
        ansible_ssh_args: -F {{ testbed.paths.state_dir }}/ssh/config
      when: inventory_hostname in testbed.lab_hosts
