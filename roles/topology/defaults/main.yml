---
topology_zones: {}
topology_aggregates: {}
topology_images: {}
topology_networks: {}
topology_hosts: []
topology_share: [0, 1]
topology_facts: {}
topology_record: ""
topology_prune: false
topology_flavors: {}
topology_flavor_prefix: ""
topology_image_name: weighbridge
topology_gateway: ""
topology_floating: false
topology_pool: {}
