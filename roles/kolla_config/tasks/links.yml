---
- name: Link to the user's globals
  ansible.builtin.file:
    src: "{{ item }}"
    dest: "{{ kolla_config_dir }}/globals.d/{{ kolla_config_link_names[kolla_config_index] }}"
    state: link
    follow: false
  loop: "{{ kolla_config_found.user_files }}"
  loop_control:
    index_var: kolla_config_index

- name: List the links
  ansible.builtin.find:
    paths: "{{ kolla_config_dir }}/globals.d"
    file_type: link
  register: kolla_config_links

- name: Remove links to files that are gone
  ansible.builtin.file:
    path: "{{ kolla_config_dir }}/globals.d/{{ item }}"
    state: absent
  loop: "{{ kolla_config_links.files | map(attribute='path') | map('basename') | difference(kolla_config_link_names) }}"

# Refused where the kit has made passwords already, since a running cloud has those.
- name: Link to the user's passwords
  ansible.builtin.file:
    src: "{{ kolla_config_own }}/passwords.yml"
    dest: "{{ kolla_config_dir }}/passwords.yml"
    state: link
    follow: false
  when: kolla_config_own_passwords | bool
