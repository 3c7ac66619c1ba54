---
topology_aggregates:
  fast-io:
    hosts: [compute2]
    metadata:
      ssd: true

topology_flavors:
  small: {vcpus: 1, ram_mb: 256, disk_gb: 1}
  ssd.large:
    vcpus: 2
    ram_mb: 1024
    disk_gb: 4
    extra_specs:
      aggregate_instance_extra_specs:ssd: true
