from ..module_utils.provision.cloud.leaving import bring_to
from ..module_utils.shim import run

DOCUMENTATION = """
module: leaving_computes
short_description: Take computes out of Nova and Neutron
description: Disable them, stop their hosts, and then make them absent. One with VMs is refused.
options:
  hosts: {type: list, elements: str, required: true, description: The computes.}
  state: {type: str, required: true, choices: [disabled, absent], description: The step.}
"""

if __name__ == "__main__":
    run(bring_to)
