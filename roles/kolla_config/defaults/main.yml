---
kolla_config_globals: {}
kolla_config_groups: {}
kolla_config_user_dir: ""
