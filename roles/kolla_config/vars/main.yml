---
kolla_config_bin: "{{ ansible_playbook_python | dirname }}"
kolla_config_shipped: "{{ kolla_config_bin | dirname }}/share/kolla-ansible"
kolla_config_own: "{{ kolla_config_user_dir | realpath if kolla_config_user_dir else '' }}"
kolla_config_own_passwords: "{{ kolla_config_own != '' and (kolla_config_own ~ '/passwords.yml') is file }}"

# Kolla's top groups, as the inventory's groups that fill them.
kolla_config_top_groups:
  control: [controllers]
  network: [controllers]
  monitoring: [controllers]
  storage: []

# Kolla reads globals.yml, then globals.d in the order of its names: the last word is the user's.
kolla_config_link_names: >-
  {{ kolla_config_found.user_files | map('relpath', kolla_config_own) | map('replace', 'globals.d/', 'user.more.')
     | map('regex_replace', '^globals', 'user.globals') | list }}

kolla_config_found: >-
  {{ lookup('weighbridge.lab.kolla_settings', kolla_config_server, kolla_config_globals, kolla_config_user_dir, kolla_config_region_globals) }}
kolla_config_server: "{{ inventory_hostname if inventory_hostname != 'localhost' else kolla_config_here.controllers | first }}"

kolla_config_here: "{{ kolla_config_layout.regions[kolla_config_region] }}"
kolla_config_is_further: "{{ kolla_config_region != kolla_config_layout.regions | first }}"

kolla_config_custom: "{{ kolla_config_dir }}/{{ 'merged-config' if kolla_config_own else 'config' }}"
