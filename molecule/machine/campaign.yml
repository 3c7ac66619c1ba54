format: 1
description: The least that ends in a report. With one compute, it proves no difference.
policies: [nova-default, headroom]
warmup_s: 0
duration_s: 5
measured:
  - {name: database, flavor: database, workload: database}
