---
argument_specs:
  main:
    short_description: Write Kolla-Ansible's groups, globals and passwords from the inventory
    options:
      kolla_config_dir: {type: path, required: true, description: "The kit's own folder, which Kolla takes as --configdir."}
      kolla_config_virt_types: {type: dict, required: true, description: Each compute's kvm or qemu.}
      kolla_config_globals: &globals {type: dict, default: {}, no_log: true, description: Kolla's settings over the kit's.}
      kolla_config_groups:
        {type: dict, default: {}, description: "The inventory's groups that make up control, network, monitoring or storage."}
      kolla_config_user_dir: &user_dir
        type: str
        default: ""
        description: A user's own globals.yml, globals.d, passwords.yml, config and certificates. It is only read.
      kolla_config_layout: {type: dict, description: "The regions and cells, from the filter cloud_layout; by default one of each."}
      kolla_config_region: {type: str, description: The region that this folder is for; by default the first.}
      kolla_config_region_globals: &region_globals
        {type: dict, default: {}, no_log: true, description: "That region's own settings, which win over all others."}
      kolla_config_first_dir: {type: str, default: "", description: "The folder of the first region, whose passwords the others share."}
      kolla_config_plugin_state_dir: {type: path, default: /var/lib/nova/loadaware, description: The plugin's state_dir in the scheduler's container.}
  settings:
    short_description: Set kolla_config_settings to the values that Kolla will have, on this server, for the settings that the kit checks
    options:
      kolla_config_globals: *globals
      kolla_config_user_dir: *user_dir
      kolla_config_region_globals: *region_globals
