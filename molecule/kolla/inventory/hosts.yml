---
all:
  children:
    lab_hosts:
      vars:
        network_interface: mgmt
        neutron_external_interface: data
      children:
        controllers:
          hosts:
            controller: {ansible_host: 10.77.0.10}
        computes:
          vars:
            capacity: {vcpus: 4, ram_mb: 3072, disk_gb: 16, cpu_cores: 0.8, disk_iops: 2000, disk_mbyte_s: 200, net_mbit_s: 10}
          hosts:
            compute1: {ansible_host: 10.77.0.11}
            compute2: {ansible_host: 10.77.0.12}
    load_generators:
      hosts:
        controller:
