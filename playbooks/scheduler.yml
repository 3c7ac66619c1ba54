---
# -e scheduler_policy=NAME switches the policy; without it the present one stays.
- name: Scheduler policy
  hosts: controllers
  any_errors_fatal: true
  roles:
    - role: scheduler
      scheduler_options: "{{ all_loadaware_options }}"
      scheduler_work_dir: "{{ lab.state_dir }}"
