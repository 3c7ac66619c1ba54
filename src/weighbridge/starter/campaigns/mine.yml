# weighbridge run campaigns/mine.yml -i inventory
format: 1
description: A database arrives after two noisy neighbours.

# The first is the baseline. Others are nova-ram, nova-subset3 and minmax; add +filter for the load filter.
policies: [nova-default, headroom]
# Each policy is measured this many times. More repetitions give narrower error bars.
repetitions: 4
duration_s: 30

# Flavors are those of inventory/group_vars/all/topology.yml.
# A workload is cpu, memory, disk, network, database, web, or a file of your own in campaigns/workloads/.
neighbours:
  - {name: cpu-neighbour, flavor: small, workload: cpu}
  - {name: disk-neighbour, flavor: small, workload: disk}
measured:
  - {name: database, flavor: database, workload: database}
