from ..module_utils.provision.server.hardware import gather
from ..module_utils.shim import run

DOCUMENTATION = """
module: compute_facts
short_description: Read the facts by which aggregates select a compute
description: Returns facts. One that cannot be read is left out.
options:
  interface: {type: str, required: true, description: The one on the guests' network.}
"""

if __name__ == "__main__":
    run(gather, reads_only=True)
