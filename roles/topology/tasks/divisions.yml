---
- name: Make the zones, aggregates and flavors
  cloud_topology:
    aggregates: "{{ topology_resolved.aggregates | aggregates_within(topology_hosts) if topology_hosts else topology_resolved.aggregates }}"
    flavors: "{{ topology_resolved.flavors }}"
    flavor_prefix: "{{ topology_flavor_prefix }}"
    record: "{{ topology_record or omit }}"
    prune: "{{ topology_prune }}"
  register: topology_done

- name: Give hosts the traits of exclusive aggregates
  host_traits:
    traits: "{{ topology_resolved.traits }}"
  register: topology_traits_done
  when: topology_resolved.traits | length > 0

- name: Make the declared images and networks
  cloud_resources:
    images: "{{ topology_images }}"
    networks: "{{ topology_networks | with_pools(*topology_share) }}"
    prune: "{{ topology_prune }}"
  register: topology_resources_done
  when: not topology_flavor_prefix
