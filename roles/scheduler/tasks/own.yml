---
- name: Read the cloud's own filters and weighers
  ansible.builtin.import_tasks: question.yml
  vars:
    scheduler_asked: {do: own}

- name: Make them known
  ansible.builtin.set_fact:
    scheduler_own: "{{ scheduler_answer }}"
