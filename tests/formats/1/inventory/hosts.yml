---
# A lab with two regions, the first with two cells. group_vars/all/topology.yml says which host is where.
all:
  children:
    lab_hosts:
      children:
        controllers:  # one for each region
          hosts:
            controller: {ansible_host: 10.77.0.10}
            controller2: {ansible_host: 10.77.0.20}
        cell_controllers:  # one for each further cell
          hosts:
            cell-controller: {ansible_host: 10.77.0.30}
        computes:
          vars:
            capacity: {vcpus: 4, ram_mb: 2048, disk_gb: 12, cpu_cores: 0.45, disk_iops: 200, disk_mbyte_s: 50, net_mbit_s: 15}
          hosts:
            compute1: {ansible_host: 10.77.0.11, hardware: {ssd: true}}
            compute2: {ansible_host: 10.77.0.12, hardware: {ssd: false}}
            compute3: {ansible_host: 10.77.0.13, hardware: {ssd: true}}
            compute4: {ansible_host: 10.77.0.21, hardware: {ssd: true}}
