---
# Regions and cells, as the inventory declares them. Users set nothing here.
declared_layout:
  regions: "{{ topology_regions | default({}) }}"
  cells: "{{ topology_cells | default({}) }}"
  cell_controllers: "{{ groups.cell_controllers | default([]) }}"
layout: "{{ groups | cloud_layout(declared_layout.regions, declared_layout.cells) }}"
region_names: "{{ (['RegionOne'] + declared_layout.regions | list) | unique(case_sensitive=true) }}"
keystone_address: "{{ hostvars[layout.regions.RegionOne.controllers | first].ansible_host }}"

# A host's own region. A task that this machine does for every region loops over each_region.
region_name: "{{ each_region | default(layout.hosts[inventory_hostname].region if inventory_hostname in layout.hosts else 'RegionOne') }}"
region: "{{ layout.regions[region_name] }}"
# Of the region's entry in clouds.yaml, and of its files in the state folder.
region_suffix: "{{ '' if region_name == 'RegionOne' else '.' ~ region_name }}"
further_cells: "{{ region.cells | dict2items | rejectattr('key', 'eq', 'cell1') | items2dict }}"

layout_file: "{{ lab.state_dir }}/layout.json"
layout_change: "{{ layout | layout_changes(lookup('file', layout_file) | from_json if cloud_kind == 'quick' and layout_file is file else {}) }}"
