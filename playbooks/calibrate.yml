---
# Writes HOST.json for each compute into the lab's state folder, under calibration/.
- name: Calibration
  hosts: computes
  serial: 1  # hosts may share a disk or a link
  any_errors_fatal: true
  roles:
    - role: calibrate
      calibrate_address: "{{ testbed_guest_subnet | spare_address }}"
      calibrate_client_prefix: [nsenter, "--net=/run/netns/{{ lab.fabric }}"]
      calibrate_output_dir: "{{ lab.state_dir }}/calibration"
