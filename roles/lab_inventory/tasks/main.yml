---
- name: Check the lab's name
  ansible.builtin.import_tasks: name.yml

- name: Check the hosts and the topology
  lab_declaration:
    format: "{{ lab_inventory_format }}"
    controllers: "{{ lab_inventory_controllers }}"
    computes: "{{ lab_inventory_computes }}"
    aggregates: "{{ lab_inventory_aggregates }}"
    flavors: "{{ lab_inventory_flavors }}"
    zones: "{{ lab_inventory_zones | default({}) }}"
    hardware: "{{ lab_inventory_hardware | default({}) }}"
    layout: "{{ lab_inventory_layout | default(omit) }}"
    images: "{{ lab_inventory_images | default({}) }}"
    networks: "{{ lab_inventory_networks | default({}) }}"
    cloud: "{{ lab_inventory_cloud | default(omit) }}"
