---
topology_aggregates:
  fast-io:
    hosts: [compute1, compute2]
    metadata:
      ssd: true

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
