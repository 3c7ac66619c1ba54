---
weighbridge_format: 1
testbed_name: machine
testbed_guests: "{{ machine_guests | default('container') }}"
testbed_management_subnet: 10.77.0.0/24
testbed_guest_subnet: 10.78.0.0/24
machine_dir: /var/lib/weighbridge-machine
