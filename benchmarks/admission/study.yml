# yaml-language-server: $schema=../admission.schema.json
format: 1
kind: admission
description: Three algorithms and two baselines, with one factor varied at a time.
repetitions: 10
requests: {count: 1000, gap_s: 20, length: 600, deadline_s: 1800, budget: 0.05, penalty_per_h: 0.1, soft_share: 0.5}

billing_period_s: 3600
offers:  # invented: a faster VM costs a little more for the same work
  - {name: a-small, provider: a, speed: 1, price_per_h: 0.10, startup_s: 90, in_price_per_gb: 0.1, out_price_per_gb: 0.15, in_mbyte_s: 10, out_mbyte_s: 10}
  - {name: a-medium, provider: a, speed: 2, price_per_h: 0.22, startup_s: 90, in_price_per_gb: 0.1, out_price_per_gb: 0.15, in_mbyte_s: 10, out_mbyte_s: 10}
  - {name: b-small, provider: b, speed: 0.8, price_per_h: 0.07, startup_s: 180, out_price_per_gb: 0.2, in_mbyte_s: 5, out_mbyte_s: 5}
  - {name: b-large, provider: b, speed: 4, price_per_h: 0.48, startup_s: 180, out_price_per_gb: 0.2, in_mbyte_s: 5, out_mbyte_s: 5}

study:
  arrival_rate: [0.25, 0.5, 1, 2, 4]
  deadline: [0.25, 0.5, 1, 2, 4]
  budget: [0.25, 0.5, 1, 2, 4]
  length: [0.25, 0.5, 1, 2, 4]
  penalty_rate: [0.25, 0.5, 1, 2, 4]
  startup: [0.25, 0.5, 1, 2, 4]
  speed: [0.5, 0.7, 0.8, 0.9, 1]
