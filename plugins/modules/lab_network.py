from ..module_utils.provision.lab.network import build
from ..module_utils.shim import run

DOCUMENTATION = """
module: lab_network
short_description: Make a lab's two bridges, and a network namespace for each host
description: No route leads out of them.
options:
  fabric: {type: str, required: true, description: The namespace of the bridges.}
  management_subnet: {type: str, required: true, description: The hosts' subnet.}
  guest_subnet: {type: str, required: true, description: The guests' subnet.}
  hosts: {type: dict, required: true, description: Each host's management address.}
  generator: {type: str, description: A host that gets the spare address among the guests.}
"""

if __name__ == "__main__":
    run(build)
