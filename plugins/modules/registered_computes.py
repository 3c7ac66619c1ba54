from ..module_utils.provision.cloud.joining import wait
from ..module_utils.shim import run

DOCUMENTATION = """
module: registered_computes
short_description: Wait until Nova, Placement and Neutron know every compute
description: A stale record of a host that was rebuilt is named at once.
options:
  hosts: {type: list, elements: str, required: true, description: The computes.}
  identities: {type: dict, required: true,
    description: "The UUID in each one's compute_id, where it is known."}
  timeout: {type: int, description: Seconds; 300 by default.}
"""

if __name__ == "__main__":
    run(wait, reads_only=True)
