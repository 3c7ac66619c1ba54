---
- name: Make the zones, aggregates and flavors
  cloud_topology:
    aggregates: "{{ topology_own_aggregates }}"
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
    networks: "{{ topology_own_networks }}"
    prune: "{{ topology_prune }}"
  register: topology_resources_done
  when: not topology_flavor_prefix
