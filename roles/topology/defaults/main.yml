---
topology_aggregates: {}
topology_flavors: {}
topology_flavor_prefix: ""
topology_image_name: weighbridge
topology_gateway: ""
topology_pool: {}
