# weighbridge admission campaigns/jobs.yml
# It is simulated, so it needs no cloud.
format: 1
kind: admission
description: Five ways to decide which jobs to accept.
repetitions: 5

# A job takes length / speed seconds. These are means; `file: requests.csv` gives your own requests instead.
requests: {count: 500, gap_s: 20, length: 600, deadline_s: 1800, budget: 0.05}

# What your providers rent out, and the period that they bill in.
billing_period_s: 3600
offers:
  - {name: small, speed: 1, price_per_h: 0.10, startup_s: 90}
  - {name: large, speed: 4, price_per_h: 0.48, startup_s: 180}
