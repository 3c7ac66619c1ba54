---
- name: Write Kolla's configuration
  ansible.builtin.import_role:
    name: weighbridge.lab.kolla_config
  vars:
    kolla_config_dir: "{{ region.kolla_dir }}"
    kolla_config_globals: "{{ testbed.declared.kolla_globals }}"
    kolla_config_groups: "{{ testbed.declared.kolla_groups }}"
    kolla_config_user_dir: "{{ testbed.declared.kolla_settings_dir }}"
    kolla_config_virt_types: "{{ dict(region.computes | zip(region.computes | map('extract', hostvars, 'kolla_hosts_virt_type'))) }}"
    kolla_config_layout: "{{ testbed.layout }}"
    kolla_config_region: "{{ region_name }}"
    kolla_config_region_globals: "{{ region.kolla_globals }}"
    kolla_config_plugin_state_dir: "{{ scheduler_state_dir | default('/var/lib/nova/loadaware') }}"
    kolla_config_first_dir: "{{ (testbed.regions.values() | first).kolla_dir }}"

- name: Deploy
  ansible.builtin.import_role:
    name: weighbridge.lab.kolla_deploy
  vars:
    kolla_deploy_dir: "{{ region.kolla_dir }}"
    kolla_deploy_inventories: "{{ own_inventories }}"
    kolla_deploy_watched: "{{ [testbed.declared.kolla_settings_dir] | select }}"
    kolla_deploy_bootstrap: "{{ testbed.declared.kolla_bootstrap }}"
    kolla_deploy_hosts: "{{ region.kolla_servers }}"
    kolla_deploy_bare_hosts: >-
      {{ region.kolla_servers | zip(region.kolla_servers | map('extract', hostvars, 'kolla_hosts_is_bare')) | selectattr(1) | map('first') | list }}
    kolla_deploy_test_images: "{{ testbed.declared.kolla_use_test_images }}"
    kolla_deploy_prefix: "{{ testbed.network_prefix }}"
