from ..module_utils.provision.lab.caps import cap
from ..module_utils.shim import run

DOCUMENTATION = """
module: lab_host_caps
short_description: Cap a running lab host's CPU, memory, disk and network
description: Each cap is read back after it is written.
options:
  name: {type: str, required: true, description: The host's.}
  lab: {type: dict, required: true,
    description: "The lab's state_dir, run_dir, cache_dir, fabric and cgroup, as in testbed.paths."}
  capacity: {type: dict, required: true, description: As the inventory declares it.}
  memory_overhead_mb: {type: int, required: true, description: Memory above its ram_mb.}
  only_guests_cpu: {type: bool, description: The CPU cap spares the host's own services.}
"""

if __name__ == "__main__":
    run(cap)
