---
# -e '{"scheduler_explain": {"instance": UUID, "host": HOST, "computes": [...]}}' leaves the explanations of all
# schedulers that have a record of the VM in the lab's explanations.json.
- name: Explanation
  hosts: controllers
  tasks:
    - name: Explain a decision
      ansible.builtin.import_role:
        name: scheduler
        tasks_from: explain
      vars:
        scheduler_work_dir: "{{ lab.state_dir }}"
