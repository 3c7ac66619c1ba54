---
kolla_config_globals: {}
kolla_config_groups: {}
kolla_config_user_dir: ""
kolla_config_layout: "{{ [groups] | map(kolla_config_filters ~ 'cloud_layout', {}, {}) | first }}"
kolla_config_region: RegionOne
kolla_config_region_globals: {}
kolla_config_first_dir: ""
