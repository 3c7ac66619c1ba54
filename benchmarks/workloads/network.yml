format: 1
description: iperf3 sending one TCP stream out of the guest
stresses: net
setup: |
  iperf3 --server --daemon --one-off
  for _ in $(seq 30); do
    ss -Hltn 'sport = :5201' | grep -q . && exit
    sleep 1
  done
  echo "iperf3 is not listening"
  exit 1
outside: iperf3 --client $ADDRESS --reverse --time $DURATION --interval 2 --forceflush
