format: 1
description: a file in RAM that holds 70 % of the guest's memory
stresses: ram
setup: |
  mkdir -p /run/held
  mount -t tmpfs -o size=75% tmpfs /run/held
  head -c "$(awk '/^MemTotal:/ { print int($2 * 0.7) "K" }' /proc/meminfo)" /dev/zero >/run/held/file
inside: for _ in $(seq $((DURATION / 5 + 1))); do sleep 5; echo held; done
