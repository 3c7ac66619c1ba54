---
topology_aggregates:
  fast-io:
    hosts: [compute1]
    metadata:
      ssd: true

topology_flavors:
  small: {vcpus: 1, ram_mb: 1024, disk_gb: 5}
  web: {vcpus: 2, ram_mb: 2048, disk_gb: 5}
  database: {vcpus: 2, ram_mb: 4096, disk_gb: 10}
  ssd.large:
    vcpus: 4
    ram_mb: 8192
    disk_gb: 20
    extra_specs:
      aggregate_instance_extra_specs:ssd: true
