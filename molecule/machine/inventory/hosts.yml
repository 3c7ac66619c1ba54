---
all:
  children:
    lab_hosts:
      children:
        controllers:
          hosts:
            controller: {ansible_host: 10.77.0.10}
        computes:
          hosts:
            compute1:
              ansible_host: 10.77.0.11
              capacity: {vcpus: 4, ram_mb: 1536, disk_gb: 6, cpu_cores: 0.3, disk_iops: 50, disk_mbyte_s: 5, net_mbit_s: 4}
