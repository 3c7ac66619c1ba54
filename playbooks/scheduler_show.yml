---
- name: Scheduler policy
  hosts: controllers
  tasks:
    - name: Confirm the policy
      ansible.builtin.import_role:
        name: scheduler
        tasks_from: confirm
      vars:
        scheduler_work_dir: "{{ lab.state_dir }}"
