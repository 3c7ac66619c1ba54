---
topology_resolved: >-
  {{ [topology_aggregates] | map(topology_filters ~ 'resolved_topology', topology_zones, topology_flavors, topology_facts) | first }}
topology_own_aggregates: >-
  {{ [topology_resolved.aggregates] | map(topology_filters ~ 'aggregates_within', topology_hosts) | first
     if topology_hosts else topology_resolved.aggregates }}
topology_own_networks: "{{ [topology_networks] | map(topology_filters ~ 'with_pools', *topology_share) | first }}"
topology_own_pool: "{{ [topology_subnet] | map(topology_filters ~ 'guest_pool', *topology_share, within=topology_pool) | first }}"

# The kit's filters have one name in a checkout and another in the installed collection, so `map` calls them.
topology_filters: "{{ 'weighbridge.lab.' if ansible_collection_name | default('') else '' }}"
