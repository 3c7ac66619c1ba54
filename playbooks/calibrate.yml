---
# Writes HOST.json for each compute into the lab's state folder, under calibration/.
- name: Resolve the inventory
  ansible.builtin.import_playbook: resolve.yml

- name: Calibration
  hosts: computes
  gather_facts: false
  serial: 1  # hosts may share a disk or a link
  any_errors_fatal: true
  roles:
    - role: weighbridge.lab.calibrate
      calibrate_address: "{{ testbed.spare_address }}"
      calibrate_client_prefix: "{{ testbed.network_prefix }}"
      calibrate_output_dir: "{{ testbed.paths.state_dir }}/calibration"
