from ..module_utils.provision.lab.removal import remove
from ..module_utils.shim import run

DOCUMENTATION = """
module: lab_remove
short_description: Remove a lab, or some of its computes, in whatever state they are
description: It looks for the lab's parts on the machine, since the inventory may have changed.
options:
  lab: {type: dict, required: true,
    description: "The lab's state_dir, run_dir, cache_dir, fabric and cgroup, as in testbed.paths."}
  hosts: {type: list, elements: str, description: Only these computes.}
"""

if __name__ == "__main__":
    run(remove)
