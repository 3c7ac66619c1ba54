# The order-* recipes differ in `arrivals.order` alone: the same VMs, with the same demand at the same time.
format: 1
title: Eighteen typed VMs on four unequal hosts, interleaved
duration_s: 21600
sampling_interval_s: 60
hosts:
  - {name: large, vcpus: 16, ram_mb: 98304, disk_mbyte_s: 200, net_mbit_s: 1000}
  - {name: fast-disk, vcpus: 8, ram_mb: 65536, disk_mbyte_s: 400, net_mbit_s: 1000}
  - {name: much-ram, vcpus: 8, ram_mb: 131072, disk_mbyte_s: 120, net_mbit_s: 1000}
  - {name: small, vcpus: 4, ram_mb: 32768, disk_mbyte_s: 120, net_mbit_s: 1000}
vms:
  - {type: database, count: 3}
  - {type: web, count: 3}
  - {type: cpu-heavy, count: 3}
  - {type: ram-heavy, count: 3}
  - {type: disk-heavy, count: 3}
  - {type: network-heavy, count: 3}
arrivals: {order: interleaved, per_hour: 6, spacing: even}
