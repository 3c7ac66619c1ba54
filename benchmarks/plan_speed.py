"""Times one plan of moves for 1,000 hosts and 20,000 VMs. Nova's filters are not in it. The target is 5 s."""

import time

import numpy as np

from nova_loadaware.arithmetic import moves

HOSTS, VMS = 1000, 20_000


def main() -> None:
    draw = np.random.default_rng(0)
    hosts = moves.Hosts(np.tile([32, 262144, 400, 1000, np.inf], (HOSTS, 1)), np.ones(HOSTS, bool))
    level = draw.lognormal(0, 0.8, (VMS, 5)) * [0.8, 4096, 8, 20, 100]
    vms = moves.Vms(
        draw.integers(HOSTS, size=VMS), level, (level / 3) ** 2, np.full(VMS, 8192), np.ones(VMS, bool)
    )
    started = time.perf_counter()
    planned = moves.plan(hosts, vms, lambda vm: hosts.is_free, moves.Budget(1000, 1000))
    print(f"{len(planned)} moves in {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    main()
