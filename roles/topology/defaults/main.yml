---
topology_aggregates: {}
topology_flavors: {}
