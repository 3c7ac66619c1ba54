---
topology_zones: {}
topology_aggregates: {}
topology_facts: {}
topology_record: ""
topology_prune: false
topology_flavors: {}
topology_flavor_prefix: ""
topology_image_name: weighbridge
topology_gateway: ""
topology_pool: {}
