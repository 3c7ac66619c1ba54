---
kolla_config_globals: {}
kolla_config_groups: {}
kolla_config_user_dir: ""
kolla_config_layout: "{{ groups | cloud_layout({}, {}) }}"
kolla_config_region: RegionOne
kolla_config_region_globals: {}
kolla_config_first_dir: ""
