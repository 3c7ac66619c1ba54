format: 1
description: A database and a web server arrive among CPU, memory, disk and network neighbours.
policies:
  - nova-default
  - nova-subset3
  - minmax
  - headroom
  - {name: headroom-no-hints, policy: headroom, options: {use_hints: false}}
repetitions: 4
duration_s: 30
arrival: {order: shuffled}
learn_hints: true

vm_types:
  cpu: &small {vcpus: 1, ram_mb: 256, disk_gb: 1}
  disk: *small
  network: *small
  memory: {vcpus: 1, ram_mb: 768, disk_gb: 1}
  database: {vcpus: 1, ram_mb: 512, disk_gb: 1}
  web: *small

neighbours:
  - {name: cpu-neighbour, flavor: cpu, workload: cpu}
  - {name: memory-neighbour, flavor: memory, workload: memory}
  - {name: disk-neighbour, flavor: disk, workload: disk}
  - {name: network-neighbour, flavor: network, workload: network}

measured:
  - {name: database, flavor: database, workload: database}
  - {name: web, flavor: web, workload: web}
