---
argument_specs:
  main:
    short_description: Refuse an inventory that cannot become a testbed, before anything is changed
    options:
      lab_inventory_name: &name {type: str, required: true, description: The lab's name.}
      lab_inventory_format: {type: int, required: true, description: The inventory's format version.}
      lab_inventory_controllers: {type: list, elements: str, required: true, description: Names of the controllers.}
      lab_inventory_computes: {type: dict, required: true, description: Each compute's capacity.}
      lab_inventory_aggregates: {type: dict, required: true, description: Aggregates by name.}
      lab_inventory_flavors: {type: dict, required: true, description: Flavors by name.}
      lab_inventory_zones: {type: dict, description: Availability zones by name.}
      lab_inventory_layout: {type: dict, description: "regions and cells by name, and the list cell_controllers."}
      lab_inventory_images: {type: dict, description: Images by name.}
      lab_inventory_networks: {type: dict, description: Networks by name.}
      lab_inventory_hardware: {type: dict, description: Each compute's declared facts.}
      lab_inventory_cloud:
        type: dict
        description: >-
          Unless it is the quick installer's: kind, on_lab_hosts, addresses (by host), access, generators,
          prometheus_url, kolla_groups and the names of the inventory's groups.
  name:
    short_description: Refuse a lab name that is unfit for paths
    options:
      lab_inventory_name: *name
