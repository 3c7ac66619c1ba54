---
kolla_deploy_bin: "{{ ansible_playbook_python | dirname }}"
kolla_deploy_log: "{{ kolla_deploy_dir }}/kolla-ansible.log"
kolla_deploy_names_file: /etc/hosts
kolla_deploy_names_mark: ANSIBLE GENERATED HOSTS
kolla_deploy_pinned: >-
  {{ (lookup('file', role_path ~ '/../../requirements.yml') | from_yaml).collections | selectattr('type', 'defined') | first }}

kolla_deploy_prechecks: "{{ ['prechecks'] + (['--use-test-images'] if kolla_deploy_test_images | bool else []) }}"
# Kolla restarts the database's old members before it starts new ones, and a lone old member then waits for them for ever.
# So new members join first: Kolla fills the group mariadb_restart just before the play that restarts it.
kolla_deploy_join_database: [deploy, --tags, "common,mariadb", --skip-tags, haproxy, --limit, "!mariadb_restart"]

# Of all that decides what Kolla would do. While it stands, `up` does not wait for another deploy.
kolla_deploy_inputs: >-
  {{ (kolla_deploy_inventories + kolla_deploy_watched + [role_path ~ '/../../locks/ansible.txt']
      + ['groups.ini', 'globals.yml', 'globals.d', 'passwords.yml'] | map('regex_replace', '^', kolla_deploy_dir ~ '/') | list
      + kolla_deploy_inventories | select('file') | map('dirname') | product(['/group_vars', '/host_vars']) | map('join') | list)
     | weighbridge.lab.fingerprint }}
kolla_deploy_done: "{{ lookup('file', kolla_deploy_dir ~ '/deployed') if (kolla_deploy_dir ~ '/deployed') is file else '' }}"
