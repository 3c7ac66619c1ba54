---
topology_flavors:
  small: {vcpus: 1, ram_mb: 256, disk_gb: 1}
  database: {vcpus: 1, ram_mb: 512, disk_gb: 1}
