---
- name: Remove the project and what the kit made for it
  weighbridge.lab.cloud_project:
    name: "{{ project_name }}"
    state: absent

- name: Remove the private folder
  ansible.builtin.file:
    path: "{{ project_dir }}"
    state: absent
  diff: false
