format: 1
title: A day on twelve mixed hosts
description: Services that stay and jobs that come and go, arriving three at a time.
duration_s: 86400
hosts:
  - {name: large, count: 4, vcpus: 32, ram_mb: 196608, disk_mbyte_s: 500, net_mbit_s: 2000}
  - {name: medium, count: 4, vcpus: 24, ram_mb: 131072, disk_mbyte_s: 300, net_mbit_s: 1000}
  - {name: small, count: 4, vcpus: 16, ram_mb: 131072, disk_mbyte_s: 200, net_mbit_s: 1000}
vms:
  - {type: web, count: 60}
  - {type: database, count: 24}
  - {type: ram-heavy, count: 18}
  - {type: network-heavy, count: 18}
  - {type: cpu-heavy, count: 42, mean_lifetime_s: 43200}
  - {type: disk-heavy, count: 24, mean_lifetime_s: 43200}
arrivals: {order: shuffled, per_hour: 15, burst: 3}
