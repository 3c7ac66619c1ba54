format: 1
kind: admission
description: ProfPD sells CPU jobs on real VMs, which Nova places among two noisy neighbours.
algorithms: [ProfPD]
billing_period_s: 120  # short, so that a run of minutes sees VMs released
offers:  # speed is in sysbench's events a second, and it and the start-up time are those of an idle lab
  - {name: small, speed: 270, price_per_h: 3.6, startup_s: 30, in_mbyte_s: 1, out_mbyte_s: 1}
requests: {count: 24, gap_s: 8, length: 2700, deadline_s: 75, budget: 0.06, penalty_per_h: 3.6, input_mb: 0.1, output_mb: 0.1}

live:
  policies: [nova-default, headroom]
  neighbours:
    - {name: cpu-neighbour, flavor: small, workload: cpu}
    - {name: disk-neighbour, flavor: small, workload: disk}
