---
lab_cloud_regions: "{{ lab_cloud_testbed.regions | list }}"
lab_cloud_place: "{{ lab_cloud_testbed.layout.hosts[inventory_hostname] }}"
lab_cloud_region: "{{ lab_cloud_testbed.regions[lab_cloud_place.region] }}"
lab_cloud_cell: "{{ lab_cloud_region.cells[lab_cloud_place.cell] }}"
lab_cloud_further_cells: "{{ (lab_cloud_region.cells | list)[1:] }}"
lab_cloud_in_further_cell: "{{ lab_cloud_place.cell in lab_cloud_further_cells }}"
lab_cloud_capacity: "{{ lab_cloud_testbed.capacities[inventory_hostname] }}"

lab_cloud_address: "{{ lab_cloud_testbed.addresses[inventory_hostname] }}"
lab_cloud_keystone: "{{ lab_cloud_testbed.regions[lab_cloud_regions.0].address }}"
lab_cloud_has_keystone: "{{ lab_cloud_address == lab_cloud_keystone }}"
lab_cloud_passwords: "{{ lookup('file', lab_cloud_testbed.paths.state_dir ~ '/passwords.json') | from_json }}"

lab_cloud_manage: runuser --user=nova -- /opt/openstack/bin/nova-manage --config-file /etc/nova/nova.conf
lab_cloud_declared_cells: >-
  {{ dict(lab_cloud_region.computes | zip(lab_cloud_region.computes | map('extract', lab_cloud_testbed.layout.hosts, 'cell'))) }}
# The columns of nova-manage's table are the cell, its UUID and the host.
lab_cloud_mapped_cells: >-
  {{ dict(lab_cloud_listed_again.stdout | default(lab_cloud_listed.stdout)
          | regex_findall('(\S+) +\| +[0-9a-f-]{36} +\| +(\S+)') | map('reverse')) }}
