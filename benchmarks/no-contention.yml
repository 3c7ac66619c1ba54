# yaml-language-server: $schema=campaign.schema.json
format: 1
description: A control. Two web servers have three hosts to themselves, so a policy has nothing to gain.
policies: [nova-default, headroom]
repetitions: 3
duration_s: 15
arrival: {pattern: burst}

measured:
  - {name: web, flavor: web, workload: web, count: 2}
