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
kolla_config_user_files: >-
  {{ query('fileglob', kolla_config_own ~ '/globals.yml') + query('fileglob', kolla_config_own ~ '/globals.d/*') | sort
     if kolla_config_own else [] }}
kolla_config_link_names: >-
  {{ kolla_config_user_files | map('relpath', kolla_config_own) | map('replace', 'globals.d/', 'user.more.')
     | map('regex_replace', '^globals', 'user.globals') | list }}

kolla_config_here: "{{ kolla_config_layout.regions[kolla_config_region] }}"
kolla_config_is_further: "{{ kolla_config_region != 'RegionOne' }}"

# The kit's filters have one name in a checkout and another in the installed collection, so `map` calls them.
kolla_config_filters: "{{ 'weighbridge.lab.' if ansible_collection_name | default('') else '' }}"
