---
topology_resolved: "{{ topology_aggregates | resolved_topology(topology_zones, topology_flavors, topology_facts) }}"
