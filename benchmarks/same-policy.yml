# yaml-language-server: $schema=campaign.schema.json
format: 1
description: A control. Both arms are Nova's default, so any difference is the lab's own noise.
policies:
  - nova-default
  - {name: nova-default-again, policy: nova-default}
repetitions: 3
duration_s: 15
arrival: {pattern: poisson, mean_gap_s: 2}

neighbours:
  - {name: cpu-neighbour, flavor: small, workload: cpu}

measured:
  - {name: web, flavor: web, workload: web}
