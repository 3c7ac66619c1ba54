---
- name: Make the zones, aggregates, flavors, images and networks
  weighbridge.lab.cloud_topology:
    aggregates: "{{ topology_aggregates }}"
    zones: "{{ topology_zones }}"
    flavors: "{{ topology_flavors }}"
    images: "{{ topology_images }}"
    networks: "{{ topology_networks }}"
    facts: "{{ topology_facts }}"
    hosts: "{{ topology_hosts }}"
    share: "{{ topology_share }}"
    flavor_prefix: "{{ topology_flavor_prefix }}"
    record: "{{ topology_record or omit }}"
    prune: "{{ topology_prune }}"
  register: topology_done
