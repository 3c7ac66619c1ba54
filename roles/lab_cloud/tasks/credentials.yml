---
- name: Generate the passwords
  ansible.builtin.template:
    src: passwords.json.j2
    dest: "{{ lab_cloud_testbed.paths.state_dir }}/passwords.json"
    mode: "0600"
    force: false
  diff: false

- name: Write clouds.yaml
  ansible.builtin.template:
    src: clouds.yaml.j2
    dest: "{{ lab_cloud_testbed.paths.state_dir }}/clouds.yaml"
    mode: "0600"
  diff: false

- name: Make the key for the guests
  community.crypto.openssh_keypair:
    path: "{{ lab_cloud_testbed.paths.state_dir }}/guest_key"
    type: ed25519
    regenerate: full_idempotence
