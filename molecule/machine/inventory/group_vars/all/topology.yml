---
topology_flavors:
  small: {vcpus: 1, ram_mb: 256, disk_gb: 1}
