---
# For plays in which this machine works on each region in turn, with region_name as the loop's variable.
region: "{{ testbed.regions[region_name] }}"
state_dir: "{{ testbed.paths.state_dir }}"
# Molecule adds a source of its own, which names no host.
own_inventories: "{{ ansible_inventory_sources | reject('search', '/molecule[.][^/]+/inventory$') | list }}"

topology_images: "{{ testbed.declared.topology_images }}"  # localhost has no inventory_dir
topology_facts: "{{ testbed.facts }}"
topology_hosts: "{{ region.computes }}"
topology_share: "{{ [(testbed.regions | list).index(region_name), testbed.regions | length] }}"
topology_record: "{{ state_dir }}/topology.made"
topology_flavor_prefix: "{{ region.record.flavor_prefix | default('') }}"
