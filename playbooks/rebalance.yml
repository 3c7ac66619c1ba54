---
# Shows the moves that would relieve overloaded hosts. -e scheduler_apply=true makes them.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: [layout, options, logins]

- name: Rebalancing
  hosts: "{{ own_controller | default('controllers[0]') }}"
  gather_facts: false
  vars:
    region: "{{ testbed.regions[testbed.layout.hosts[inventory_hostname].region] }}"
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Refuse to move containers
      ansible.builtin.fail:
        msg: "{{ scheduler_no_migration }}"
      when: scheduler_no_migration != '' and scheduler_apply | default(false) | bool

    - name: Take a turn
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: rebalance
      vars:
        scheduler_options: "{{ region.options }}"

    - name: Show it
      ansible.builtin.debug:
        var: scheduler_rebalancing
      when: answer_file is not defined

    - name: Answer
      ansible.builtin.copy:
        content: "{{ scheduler_rebalancing | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
      delegate_to: localhost
      when: answer_file is defined
