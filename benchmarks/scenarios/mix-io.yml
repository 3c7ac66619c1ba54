# The mix-* recipes differ in the shares of their 600 VMs alone.
format: 1
title: 600 VMs on 48 mixed hosts, mostly disk- and network-heavy
duration_s: 86400
hosts:
  - {name: large, count: 16, vcpus: 40, ram_mb: 196608, disk_mbyte_s: 600, net_mbit_s: 2000}
  - {name: medium, count: 16, vcpus: 24, ram_mb: 131072, disk_mbyte_s: 400, net_mbit_s: 1000}
  - {name: small, count: 16, vcpus: 16, ram_mb: 65536, disk_mbyte_s: 200, net_mbit_s: 1000}
vms:
  - {type: database, count: 60}
  - {type: web, count: 60}
  - {type: cpu-heavy, count: 60}
  - {type: ram-heavy, count: 60}
  - {type: disk-heavy, count: 180}
  - {type: network-heavy, count: 180}
arrivals: {order: shuffled, per_hour: 50}
