# yaml-language-server: $schema=campaign.schema.json
format: 1
description: UnixBench runs inside a database and a web server that arrive among mixed neighbours.
policies: [nova-default, headroom]
repetitions: 4
arrival: {order: shuffled}
unixbench: required

neighbours:
  - {name: cpu-neighbour, flavor: small, workload: cpu}
  - {name: disk-neighbour, flavor: small, workload: disk}
  - {name: network-neighbour, flavor: small, workload: network}

measured:
  - {name: database, flavor: database, workload: database}
  - {name: web, flavor: web, workload: web}
