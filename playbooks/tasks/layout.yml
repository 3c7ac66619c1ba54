---
- name: Note where each host is
  ansible.builtin.copy:
    content: "{{ testbed.layout | to_json }}"
    dest: "{{ testbed.paths.state_dir }}/layout.json"
    mode: "0600"
