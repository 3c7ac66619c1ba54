format: 1
description: sysbench computing primes on every vCPU
stresses: cpu
inside: exec sysbench cpu --threads="$(nproc)" --time="$DURATION" --report-interval=2 run
