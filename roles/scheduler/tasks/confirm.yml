---
- name: Find the scheduler
  ansible.builtin.import_tasks: locate.yml

- name: Ask it
  ansible.builtin.import_tasks: ask.yml

- name: Keep its settings
  ansible.builtin.import_tasks: keep.yml
