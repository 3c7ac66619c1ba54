---
# Read after the two files of inventories/existing, and points them at the default scenario's lab.
testbed_name: molecule-visit
existing_lab: molecule
existing_cloud_name: molecule
existing_clouds_yaml: /var/lib/weighbridge/molecule/clouds.yaml
existing_installer: systemd

guest_access: {via: provider, network: weighbridge, allowed_from: [10.78.0.0/24]}

# The address, host label, capacities and short windows that the lab's own campaigns use.
loadaware_options: "{{ (lookup('file', '/var/lib/weighbridge/molecule/cloud.json') | from_json).loadaware }}"
