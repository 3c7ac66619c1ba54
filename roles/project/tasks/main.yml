---
- name: Choose the user's password, once
  ansible.builtin.set_fact:
    project_password: >-
      {{ (project_entries.values() | first).auth.password if project_entries
         else lookup('password', '/dev/null', chars=['ascii_letters', 'digits'], length=32) }}
  no_log: true

- name: Make the project, its user, its quota and its security group
  weighbridge.lab.cloud_project:
    name: "{{ project_name }}"
    password: "{{ project_password }}"
    quota: "{{ project_quota }}"
    allowed_from: "{{ project_allowed_from }}"
  register: project_made

- name: Write clouds.yaml
  ansible.builtin.copy:
    content: "{{ {'clouds': project_entries | combine({project_cloud: project_login})} | to_nice_yaml }}"
    dest: "{{ project_dir }}/clouds.yaml"
    mode: "0600"
  diff: false

- name: Make the key for the guests
  community.crypto.openssh_keypair:
    path: "{{ project_dir }}/guest_key"
    type: ed25519
    regenerate: full_idempotence
  when: not ansible_check_mode or project_dir is directory
  diff: false
