---
# Writes to answer_file what each of a region's schedulers answers to scheduler_asked, and changes nothing.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: Asking the schedulers
  hosts: "{{ asked_controllers | default('controllers') }}"
  gather_facts: false
  any_errors_fatal: true
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Ask
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: question

    - name: Answer
      ansible.builtin.copy:
        content: "{{ ansible_play_hosts | map('extract', hostvars, 'scheduler_answer') | to_json }}"
        dest: "{{ answer_file }}"
        mode: "0600"
      delegate_to: localhost
      when: inventory_hostname == ansible_play_hosts | first
