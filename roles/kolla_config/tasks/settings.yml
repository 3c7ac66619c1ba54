---
- name: Work out the settings that Kolla will have
  ansible.builtin.set_fact:
    kolla_config_settings: "{{ kolla_config_found.settings }}"
