---
- name: Restart the scheduler
  ansible.builtin.import_tasks: restart.yml

- name: Wait until it runs
  weighbridge.lab.running_policy:
    unit: "{{ scheduler_unit }}"
    container: "{{ [scheduler_engine, scheduler_container] if scheduler_in_kolla else omit }}"
  when: not ansible_check_mode

- name: Prove that it takes requests
  ansible.builtin.import_tasks: ping.yml
