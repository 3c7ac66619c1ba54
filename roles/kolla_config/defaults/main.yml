---
kolla_config_globals: {}
kolla_config_groups: {}
kolla_config_user_dir: ""
kolla_config_layout: "{{ groups | weighbridge.lab.cloud_layout({}, {}) }}"
kolla_config_region: "{{ kolla_config_layout.regions | first }}"
kolla_config_region_globals: {}
kolla_config_first_dir: ""
kolla_config_plugin_state_dir: /var/lib/nova/loadaware
