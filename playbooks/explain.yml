---
# -e '{"scheduler_explain": {"instance": UUID, "host": HOST, "computes": [...]}}' leaves the explanations of all
# schedulers that have a record of the VM in the lab's explanations.json.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml
  vars:
    testbed_needs: []

- name: Explanation
  hosts: controllers
  gather_facts: false
  vars_files: [vars/scheduler.yml]
  tasks:
    - name: Explain a decision
      ansible.builtin.import_role:
        name: weighbridge.lab.scheduler
        tasks_from: explain
