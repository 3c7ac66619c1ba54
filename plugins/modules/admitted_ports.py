from ..module_utils.provision.server.ports import blocked_ports
from ..module_utils.shim import run

DOCUMENTATION = """
module: admitted_ports
short_description: Find the ports of another host that a firewall keeps this one from
description: Returns them as blocked. Nothing need listen on them.
options:
  address: {type: str, required: true, description: The other host's.}
  ports: {type: list, elements: int, required: true, description: The TCP ports to try.}
"""

if __name__ == "__main__":
    run(blocked_ports, reads_only=True)
