---
argument_specs:
  main:
    short_description: Make the declared zones, aggregates, flavors, images and networks in one region, and the guests' network, image and key pair
    description: Runs where the APIs can be reached, with OS_CLOUD set.
    options:
      topology_zones: {type: dict, default: {}, description: "By name: hosts or select."}
      topology_aggregates: {type: dict, default: {}, description: "By name: hosts or select, and optionally metadata and exclusive."}
      topology_images: {type: dict, default: {}, description: "By name: file, and optionally disk_format and properties."}
      topology_networks: {type: dict, default: {}, description: "By name: subnet, and optionally vlan."}
      topology_hosts: {type: list, elements: str, default: [], description: The computes of this region; by default all.}
      topology_share: {type: list, elements: int, default: [0, 1], description: "Which part of each subnet this region takes, from 0, and of how many."}
      topology_facts: {type: dict, default: {}, description: "By compute: the facts that select reads."}
      topology_record: {type: str, default: "", description: A file for the ids of what the role makes.}
      topology_prune: {type: bool, default: false, description: Delete what is in that record and is no longer declared.}
      topology_flavors: {type: dict, default: {}, description: "By name: vcpus, ram_mb, disk_gb, and optionally extra_specs."}
      topology_flavor_prefix: {type: str, default: "", description: "If given, flavors are private and their names begin with it."}
      topology_subnet: {type: str, required: true, description: The guests' subnet; empty to make no network.}
      topology_gateway: {type: str, default: "", description: "That subnet's router, if it has one."}
      topology_pool: {type: dict, default: {}, description: "start and end of the guests' addresses; by default all but the first and last."}
      topology_floating: {type: bool, default: false, description: "Use that subnet for floating IPs, and make a private network and a router behind it."}
      topology_image_name: {type: str, default: weighbridge, description: The name of the guests' image.}
      topology_image_file: {type: path, required: true, description: The guests' qcow2 image.}
      topology_public_key_file: {type: path, required: true, description: The key that guests admit.}
