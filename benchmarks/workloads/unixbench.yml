format: 1
description: UnixBench's index tests, one copy, one iteration
parser: unixbench
timeout_s: 2400
inside: |
  cd /opt/unixbench/UnixBench
  mkdir -p /var/tmp/unixbench
  UB_RESULTDIR=/var/tmp/unixbench ./Run -c 1 -i 1 index >/var/tmp/console 2>&1 || { cat /var/tmp/console; exit 1; }
  cat /var/tmp/unixbench/*-[0-9][0-9]
