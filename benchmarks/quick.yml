# yaml-language-server: $schema=campaign.schema.json
format: 1
description: A database and a web server arrive after three noisy neighbours.
policies: [nova-default, minmax, headroom]  # the first is the baseline
repetitions: 1
seed: 1
warmup_s: 20
duration_s: 30

neighbours:
  - {name: cpu-neighbour, flavor: small, workload: cpu}
  - {name: disk-neighbour, flavor: small, workload: disk}
  - {name: network-neighbour, flavor: small, workload: network}

measured:
  - {name: database, flavor: database, workload: database}
  - {name: web, flavor: web, workload: web}
