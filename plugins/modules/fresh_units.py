from ..module_utils.provision.server.units import refresh
from ..module_utils.shim import run

DOCUMENTATION = """
module: fresh_units
short_description: Start systemd units, and restart those that are older than a file that they read
description: Unlike a handler's, such a restart is not forgotten when a run is killed.
options:
  names: {type: list, elements: str, required: true, description: The units.}
  files: {type: list, elements: path, description: "What they read, besides their own unit files."}
  wait: {type: bool, description: Wait until they have started; true by default.}
  enable: {type: bool, description: Start them at boot too; true by default.}
"""

if __name__ == "__main__":
    run(refresh)
