# yaml-language-server: $schema=campaign.schema.json
format: 1
description: Three web servers are asked for at once, before any sample can show one of them.
policies: [nova-default, minmax, headroom]
repetitions: 4
duration_s: 60
arrival: {pattern: burst}

measured:
  - {name: web, flavor: web, workload: web, count: 3}
