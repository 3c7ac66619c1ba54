---
- name: Stop if a campaign has the scheduler
  weighbridge.lab.scheduler_files:
    settings_file: "{{ scheduler_settings_file }}"
    state: free
  when: scheduler_apply | bool

- name: Take one turn of the rebalancer
  ansible.builtin.import_tasks: question.yml
  vars:
    scheduler_asked:
      do: rebalance
      apply: "{{ scheduler_apply | bool and not ansible_check_mode }}"
      options: "{{ scheduler_options }}"

- name: Make its outcome known
  ansible.builtin.set_fact:
    scheduler_rebalancing: "{{ scheduler_answer }}"
  changed_when: scheduler_answer.apply and scheduler_answer.moves != []
