format: 1
title: 15,000 VMs on 10,000 hosts
description: For measuring the speed and memory of replay.
duration_s: 86400
hosts:
  - {name: large, count: 3000, vcpus: 48, ram_mb: 262144, disk_mbyte_s: 600, net_mbit_s: 2000}
  - {name: medium, count: 4000, vcpus: 24, ram_mb: 196608, disk_mbyte_s: 400, net_mbit_s: 2000}
  - {name: small, count: 3000, vcpus: 16, ram_mb: 131072, disk_mbyte_s: 200, net_mbit_s: 1000}
vms:
  - {type: web, count: 5000}
  - {type: database, count: 2000}
  - {type: ram-heavy, count: 1500}
  - {type: network-heavy, count: 1500}
  - {type: cpu-heavy, count: 3000, mean_lifetime_s: 43200}
  - {type: disk-heavy, count: 2000, mean_lifetime_s: 43200}
arrivals: {order: shuffled, per_hour: 1250, burst: 3}
