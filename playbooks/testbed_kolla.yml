---
- name: Kolla's hosts
  hosts: controllers:computes:&kolla_cloud
  any_errors_fatal: true
  roles:
    - role: kolla_hosts
      kolla_hosts_owner: "{{ testbed_name }}"
      kolla_hosts_has_passwords: "{{ (kolla_dir ~ '/passwords.yml') is file or (kolla_settings_dir | default('/dev/null') ~ '/passwords.yml') is file }}"
      kolla_hosts_is_compute: "{{ 'computes' in group_names }}"
  tasks:
    - name: Make what the scheduler's container mounts
      ansible.builtin.include_role:
        name: scheduler
        tasks_from: mounts
      when: "'controllers' in group_names"

- name: Kolla-Ansible
  hosts: localhost:&kolla_cloud
  roles:
    - role: kolla_config
      kolla_config_dir: "{{ kolla_dir }}"
      kolla_config_globals: "{{ kolla_globals | default({}) }}"
      kolla_config_groups: "{{ kolla_groups | default({}) }}"
      kolla_config_user_dir: "{{ kolla_settings_dir | default('') }}"
      kolla_config_virt_types: "{{ dict(compute_names | zip(compute_names | map('extract', hostvars, 'kolla_hosts_virt_type'))) }}"
    - role: kolla_deploy
      kolla_deploy_dir: "{{ kolla_dir }}"
      kolla_deploy_inventories: "{{ own_inventories }}"
      kolla_deploy_watched: "{{ [kolla_settings_dir] if kolla_settings_dir is defined else [] }}"
      kolla_deploy_bootstrap: "{{ kolla_bootstrap | default(true) }}"
      kolla_deploy_test_images: "{{ kolla_use_test_images | default(false) }}"
      kolla_deploy_prefix: "{{ network_prefix }}"
