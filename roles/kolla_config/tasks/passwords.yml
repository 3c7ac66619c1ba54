---
# Under another name until it is whole, so that a kill leaves no file with empty passwords.
- name: Copy Kolla's list of passwords
  ansible.builtin.copy:
    src: "{{ kolla_config_shipped }}/etc_examples/kolla/passwords.yml"
    dest: "{{ kolla_config_dir }}/passwords.partial"
    mode: "0600"

- name: Generate the passwords
  ansible.builtin.command:
    argv: ["{{ kolla_config_bin }}/kolla-genpwd", --passwords, "{{ kolla_config_dir }}/passwords.partial"]
  changed_when: true

- name: Encrypt them with Ansible Vault, if it has a password
  ansible.builtin.command:
    argv: ["{{ kolla_config_bin }}/ansible-vault", encrypt, "{{ kolla_config_dir }}/passwords.partial"]
  when: lookup('env', 'ANSIBLE_VAULT_PASSWORD_FILE') != ''
  changed_when: true

- name: Put them in place
  ansible.builtin.command:
    argv: [mv, "{{ kolla_config_dir }}/passwords.partial", "{{ kolla_config_dir }}/passwords.yml"]
  changed_when: true
