---
- name: Make the zones, aggregates and flavors
  cloud_topology:
    aggregates: "{{ topology_resolved.aggregates }}"
    flavors: "{{ topology_resolved.flavors }}"
    flavor_prefix: "{{ topology_flavor_prefix }}"
    record: "{{ topology_record or omit }}"
    prune: "{{ topology_prune }}"
  register: topology_done
