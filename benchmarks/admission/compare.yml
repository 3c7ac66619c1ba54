# yaml-language-server: $schema=../admission.schema.json
format: 1
kind: admission
description: Three algorithms and two baselines sell jobs on two providers' VMs.
repetitions: 5
requests: {count: 500, gap_s: 20, length: 600, deadline_s: 1800, budget: 0.05, penalty_per_h: 0.1, soft_share: 0.5}

billing_period_s: 3600
offers:  # invented: a faster VM costs a little more for the same work
  - {name: a-small, provider: a, speed: 1, price_per_h: 0.10, startup_s: 90, in_price_per_gb: 0.1, out_price_per_gb: 0.15, in_mbyte_s: 10, out_mbyte_s: 10}
  - {name: a-medium, provider: a, speed: 2, price_per_h: 0.22, startup_s: 90, in_price_per_gb: 0.1, out_price_per_gb: 0.15, in_mbyte_s: 10, out_mbyte_s: 10}
  - {name: b-small, provider: b, speed: 0.8, price_per_h: 0.07, startup_s: 180, out_price_per_gb: 0.2, in_mbyte_s: 5, out_mbyte_s: 5}
  - {name: b-large, provider: b, speed: 4, price_per_h: 0.48, startup_s: 180, out_price_per_gb: 0.2, in_mbyte_s: 5, out_mbyte_s: 5}
