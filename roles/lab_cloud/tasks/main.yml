---
- name: Make the cloud's passwords, its clouds.yaml and the guests' key
  ansible.builtin.include_tasks: {file: credentials.yml, apply: {delegate_to: localhost}}
  when: lab_cloud_has_keystone

- name: Run a database and a queue for each cell
  ansible.builtin.include_tasks: stores.yml
  when: inventory_hostname in lab_cloud_cell.controllers

# Services are only queued, so that systemd builds their schemas while the next tasks run.
- name: Run the control plane
  ansible.builtin.include_tasks: control.yml
  when: inventory_hostname in lab_cloud_region.controllers

- name: Run the further cells' conductors
  ansible.builtin.include_tasks: service.yml
  vars: {lab_cloud_chosen: cell_conductor}
  when: lab_cloud_in_further_cell and inventory_hostname in lab_cloud_cell.controllers

- name: Run the computes
  ansible.builtin.include_tasks: compute.yml
  when: inventory_hostname in lab_cloud_cell.computes

- name: Join the cells and the computes to their region
  ansible.builtin.include_tasks: join.yml
  when: inventory_hostname in lab_cloud_region.controllers
