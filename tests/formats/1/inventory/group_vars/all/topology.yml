---
# docs/topology.md describes every key. A host that is not listed is in RegionOne, and in its region's cell1.
topology_regions:
  RegionTwo: {hosts: [controller2, compute4]}

topology_cells:
  cell2: {hosts: [cell-controller, compute3]}

topology_zones:
  rack-a: {hosts: [compute1]}
  rack-b: {hosts: [compute2, compute3]}
  rack-c: {hosts: [compute4]}

topology_aggregates:
  fast-io:
    select: {ssd: true}
    metadata: {ssd: true}

topology_flavors:
  small: {vcpus: 1, ram_mb: 256, disk_gb: 1}
  web: {vcpus: 1, ram_mb: 256, disk_gb: 1}
  database: {vcpus: 1, ram_mb: 512, disk_gb: 1}
  ssd.large:
    vcpus: 2
    ram_mb: 512
    disk_gb: 2
    extra_specs:
      aggregate_instance_extra_specs:ssd: true

topology_networks:
  backend: {subnet: 10.79.0.0/24, vlan: 101}
