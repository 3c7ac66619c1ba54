---
- name: Check the lab's name
  ansible.builtin.import_tasks: name.yml

- name: Check hosts, aggregates and flavors
  lab_declaration:
    format: "{{ lab_inventory_format }}"
    controllers: "{{ lab_inventory_controllers }}"
    computes: "{{ lab_inventory_computes }}"
    aggregates: "{{ lab_inventory_aggregates }}"
    flavors: "{{ lab_inventory_flavors }}"
    zones: "{{ lab_inventory_zones | default({}) }}"
    hardware: "{{ lab_inventory_hardware | default({}) }}"
    cloud: "{{ lab_inventory_cloud | default(omit) }}"
