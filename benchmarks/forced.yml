# yaml-language-server: $schema=campaign.schema.json
format: 1
description: >-
  A control. The VMs are put by force beside saturating neighbours, and then on hosts of their own, so the
  report must find a difference, and an arm's trials must agree.
policies:
  - name: beside
    policy: nova-default
    hosts: {cpu-neighbour: compute1, disk-neighbour: compute1, network-neighbour: compute3, database: compute1, web: compute3}
  - name: alone
    policy: nova-default
    hosts: {database: compute2, web: compute4}
repetitions: 4
background: shared
warmup_s: 0
duration_s: 10

neighbours:
  - {name: cpu-neighbour, flavor: small, workload: cpu}
  - {name: disk-neighbour, flavor: small, workload: disk}
  - {name: network-neighbour, flavor: small, workload: network}

measured:
  - {name: database, flavor: database, workload: database}
  - {name: web, flavor: web, workload: web}
