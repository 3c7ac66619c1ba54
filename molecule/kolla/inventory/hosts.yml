---
all:
  children:
    lab_hosts:
      vars:
        ansible_user: debian
        network_interface: mgmt
        neutron_external_interface: data
      children:
        controllers:
          vars: {ansible_become: true}
          hosts:
            controller: {ansible_host: 10.77.0.10}
        computes:
          vars:
            ansible_become: true
            capacity: {vcpus: 4, ram_mb: 3072, disk_gb: 16, cpu_cores: 0.8, disk_iops: 2000, disk_mbyte_s: 200, net_mbit_s: 10}
          hosts:
            compute1: {ansible_host: 10.77.0.11}
            compute2: {ansible_host: 10.77.0.12}
        load_generators:
          hosts:
            generator: {ansible_host: 10.77.0.30}
